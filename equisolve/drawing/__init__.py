"""What the pictures of several puzzles share. Internal."""
