"""Shapes, boards and their symmetries."""
