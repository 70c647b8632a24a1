# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.FullGrids
  init_args:
    puzzles: {class_path: equisolve.sudoku.benchmark.PublicSudokus, init_args: {name: 17_clue_4916}}
limit: 20
solvers:
  - name: walk
    class_path: equisolve.sudoku.benchmark.Minimizer
    sweep: {seconds: [1, 10]}
  - name: 1 second
    class_path: equisolve.sudoku.benchmark.Minimizer
    init_args: {seconds: 1}
    sweep: {strategy: [random, seeded, greedy]}
