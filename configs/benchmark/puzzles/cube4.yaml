# Equal training time. Train the dense twin first:
#   equisolve train --config configs/puzzles/cube4-dense.yaml --trainer.default_root_dir runs/cube4-dense
test_set:
  class_path: equisolve.puzzles.benchmark.PuzzleScrambles
  init_args: {puzzle: cube4, depths: [4, 8, 12, 16, 20, 24, 28, 32], count: 50}
solvers:
  - name: equivariant, greedy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube4, model: cube4-48, greedy: true, max_moves: 50, batch_size: 100}
  - name: dense, greedy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube4, model: runs/cube4-dense, greedy: true, max_moves: 50, batch_size: 100}
  - name: equivariant, beam 128
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube4, model: cube4-48, beam: 128, table_depth: 0, max_moves: 50, batch_size: 50}
  - name: dense, beam 128
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube4, model: runs/cube4-dense, beam: 128, table_depth: 0, max_moves: 50, batch_size: 50}
  - name: dense, beam 512
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube4, model: runs/cube4-dense, beam: 512, table_depth: 0, max_moves: 50, batch_size: 16}
