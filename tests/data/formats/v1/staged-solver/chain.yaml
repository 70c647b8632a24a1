# Each subgroup's moves, largest first. After an edit, run `puzzle learn` again.
version: 1
name: stage
puzzle: puzzle.json
subgroups:
- m0 m1
