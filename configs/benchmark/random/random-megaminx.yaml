# Uniformly random megaminxes, by the shipped stages.
test_set:
  class_path: equisolve.puzzles.benchmark.RandomStates
  init_args: {puzzle: megaminx, count: 100, seed: 1}
solvers:
  - name: first solutions
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: minx, across: false}
    sweep: {seconds: [1]}
  - name: across stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: minx}
    sweep: {seconds: [1, 5]}
