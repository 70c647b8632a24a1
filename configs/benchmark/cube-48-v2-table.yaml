# The same cubes as cube-48-v2.yaml, with a deeper endgame table. The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.cube.benchmark.PublicCubes
  init_args: {name: deepcubea}
solvers:
  - name: cube-48-v2, table of 10  # it takes about 5 GB to build
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-v2, table_depth: 10}
    sweep: {nodes: [100000]}
