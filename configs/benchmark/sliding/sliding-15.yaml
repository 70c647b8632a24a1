# DeepCubeA's 500 boards, with the columns id, tiles and optimal: see docs/results.md.
test_set: {class_path: equisolve.sliding.benchmark.BoardFile, init_args: {path: data/deepcubea_15puzzle.tsv}}
solvers:
  - name: sliding-15
    class_path: equisolve.sliding.benchmark.SlidingNetwork
    sweep: {beam: [128, 1024]}
  - name: sliding-15, A*
    class_path: equisolve.sliding.benchmark.SlidingNetwork
    init_args:
      search: {class_path: equisolve.cayley.AStar, init_args: {width: 256, weight: 0.9}}
  - name: Manhattan distance
    class_path: equisolve.sliding.benchmark.SlidingNetwork
    init_args: {model: manhattan}
    sweep: {beam: [512]}
