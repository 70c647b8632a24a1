# Uniformly random 5×5×5 cubes, by the shipped stages.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: cube5, count: 30, seed: 1}
solvers:
  - name: across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: reduction5}
    sweep: {seconds: [0.1, 1, 5]}
