"""Solving with formulas: sequences that cycle three pieces and leave all others where they are."""
