"""What a method is asked for: a state, a goal, the moves that it may use, and how many solutions."""
