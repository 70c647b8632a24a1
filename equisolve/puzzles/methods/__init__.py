"""The ways to solve a permutation puzzle. A solver tries a list of them, which `lists` gives."""
