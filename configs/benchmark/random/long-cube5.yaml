# The states of random-cube5.yaml and 20 more, with more time.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: cube5, count: 50, seed: 1}
solvers:
  - name: merged5, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: merged5}
    sweep: {seconds: [30]}
