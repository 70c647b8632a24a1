"""Choosing the fewest clues of a grid, and the unavoidable sets that decide it."""
