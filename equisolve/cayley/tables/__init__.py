"""Exact distances: the one breadth-first search, and the tables and shortest paths that it gives."""
