# Uniformly random 4×4×4 cubes, by the hand-written chain and by the one that `puzzle learn` chose.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: cube4, count: 30, seed: 1}
solvers:
  - name: reduction, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: reduction}
    sweep: {seconds: [0.1, 1, 5]}
  - name: direct, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: direct}
    sweep: {seconds: [0.1, 1, 5]}
