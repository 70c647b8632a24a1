"""Chains of subgroups, and each stage as a puzzle of its own."""
