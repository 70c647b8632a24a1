"""Searches that a predictor guides: the one beam, greedy rollout, A* and Q*, and the budget they share."""
