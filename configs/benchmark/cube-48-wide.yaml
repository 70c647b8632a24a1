# A wide beam, on fewer cubes. The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.cube.benchmark.PublicCubes
  init_args: {name: deepcubea}
limit: 200
solvers:
  - name: cube-48
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48}
    sweep: {beam: [8192, 65536]}
