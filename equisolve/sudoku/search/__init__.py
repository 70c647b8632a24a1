"""Solving with a network: alone, or as the guide of a backtracking search."""
