# A second --config after sudoku-cover.yaml, which gives two thirds of the samples to a file of hard puzzles.
# docs/results.md says what the file holds.
model:
  init_args:
    puzzles+: [
      &forum {file: data/forum_hardest_1905_training.txt, held_out: 0.02},
      *forum, *forum, *forum, *forum, *forum, *forum, *forum, *forum, *forum,
      *forum, *forum, *forum, *forum, *forum, *forum, *forum, *forum, *forum,
    ]
