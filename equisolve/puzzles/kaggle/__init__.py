"""Kaggle's competitions: their folders, their submission files, and an independent checker."""
