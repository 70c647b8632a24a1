"""Whole layers: their irreps, what can be read off them, and the plan that they hold."""
