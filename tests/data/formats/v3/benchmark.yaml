test_set: {class_path: equisolve.cube.benchmark.Scrambles, init_args: {depths: [3], count: 2}}
solvers:
  - {name: beam, class_path: equisolve.benchmark.CubeNetwork, init_args: {model: cube-24, beam: 4, table_depth: 1}}
  - {name: plain, class_path: equisolve.cube.benchmark.CubeNetwork, init_args: {model: cube-24, beam: 4, plain: true}}
  - name: A*
    class_path: equisolve.puzzles.benchmark.PuzzleNetwork
    init_args:
      puzzle: cube-qtm
      model: cube-24
      search: {class_path: equisolve.cayley.AStar, init_args: {width: 4, table_depth: 1}}
wandb: {mode: disabled}
