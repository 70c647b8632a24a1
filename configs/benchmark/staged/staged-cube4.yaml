# The 43 4×4×4 cubes of Kaggle's Santa 2023. docs/results.md says how to make the file.
test_set:
  class_path: equisolve.puzzles.benchmark.PuzzleStates
  init_args: {puzzle: cube4, path: data/santa2023_cube4.tsv}
solvers:
  - name: reduction
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: reduction}
    sweep: {beam: [64, 1024, 8192]}
