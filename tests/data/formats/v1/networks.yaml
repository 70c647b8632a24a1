test_set: {class_path: equisolve.benchmark.cube_sets.Scrambles, init_args: {depths: [3], count: 2}}
solvers:
  - {name: cube, class_path: equisolve.benchmark.CubeNetwork, init_args: {model: cube-24, beam: 4, table_depth: 1}}
  - {name: puzzle, class_path: equisolve.benchmark.puzzles.PuzzleNetwork, init_args: {puzzle: cube-qtm, model: cube-24, greedy: true}}
wandb: {mode: disabled}
