# Uniformly random 5×5×5 cubes, by the chain of five stages and by that of four.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: cube5, count: 30, seed: 1}
solvers:
  - name: reduction5, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: reduction5}
    sweep: {seconds: [0.1, 1]}
  - name: merged5, across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: merged5}
    sweep: {seconds: [0.1, 1, 5]}
