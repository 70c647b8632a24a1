# Two stages against one policy, after ten minutes of training in all. Train the single policy first:
#   equisolve train --config configs/staged/single.yaml --trainer.default_root_dir runs/single
test_set:
  class_path: equisolve.cube.benchmark.RandomCubes
  init_args: {count: 200, seed: 2026}
solvers:
  - name: two stages
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: two-phase, batch_size: 8}
    sweep: {beam: [32, 512, 8192]}  # a stage is short, so a wider beam takes as many nodes
  - name: one policy
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube-htm, model: runs/single, batch_size: 8}
    sweep: {beam: [16, 128, 1024]}
  - name: two stages, no tables
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {chain: two-phase, beam: 256, table_depth: 0, batch_size: 8}
  - name: one policy, no table
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args: {puzzle: cube-htm, model: runs/single, beam: 256, table_depth: 0, batch_size: 8}
