"""Solving and counting without a network: on bitboards for the plain 9×9, and as exact cover otherwise."""
