# The states of random-megaminx.yaml, with more time.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: megaminx, count: 30, seed: 1}
solvers:
  - name: across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: minx}
    sweep: {seconds: [10]}
