# Fully scrambled cubes of both parities, against their exact distances. No search here has an endgame table.
test_set:
  class_path: equisolve.puzzles.benchmark.PuzzleScrambles
  init_args: {puzzle: cube2, depths: [100, 101], count: 500}
solvers:
  - name: greedy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube2, greedy: true, batch_size: 100}
  - name: plain, beam 64
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube2, plain: true, beam: 64, batch_size: 100}
  - name: by value, beam 64
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube2, table_depth: 0, beam: 64, batch_size: 100}
