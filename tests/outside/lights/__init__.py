"""A toy kind of puzzle, written as another distribution would write one: with public names alone.

A row of five lights. Pressing one switches it and the one to its right, and the goal is to put all out.
"""
