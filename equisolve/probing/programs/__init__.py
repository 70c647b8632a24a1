"""Look-ahead programs, and what they say of a policy and of one solution."""
