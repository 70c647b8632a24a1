"""What a puzzle is: built-in ones, definition files, and all that follows from the moves alone."""
