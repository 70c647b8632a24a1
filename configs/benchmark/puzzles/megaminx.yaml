# Equal training time. Train the dense twin first:
#   equisolve train --config configs/puzzles/megaminx-dense.yaml --trainer.default_root_dir runs/megaminx-dense
test_set:
  class_path: equisolve.puzzles.benchmark.PuzzleScrambles
  init_args: {puzzle: megaminx, depths: [5, 10, 15, 20, 25, 30, 35, 40], count: 50}
solvers:
  - name: equivariant, greedy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: megaminx, model: megaminx-60, greedy: true, max_moves: 50, batch_size: 100}
  - name: dense, greedy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: megaminx, model: runs/megaminx-dense, greedy: true, max_moves: 50, batch_size: 100}
  - name: equivariant, beam 128
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: megaminx, model: megaminx-60, beam: 128, table_depth: 0, max_moves: 50, batch_size: 50}
  - name: dense, beam 128
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: megaminx, model: runs/megaminx-dense, beam: 128, table_depth: 0, max_moves: 50, batch_size: 50}
  - name: dense, beam 512
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: megaminx, model: runs/megaminx-dense, beam: 512, table_depth: 0, max_moves: 50, batch_size: 16}
