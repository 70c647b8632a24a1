"""Reading puzzles and shapes from users' text and files."""
