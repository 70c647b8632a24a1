# The states of random-cube4.yaml and 20 more, with more time.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: cube4, count: 50, seed: 1}
solvers:
  - name: direct, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: direct}
    sweep: {seconds: [30]}
