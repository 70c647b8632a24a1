# The headline figures. The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.cube.benchmark.PublicCubes
  init_args: {name: deepcubea}
limit: 200
solvers:
  - name: cube-24
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-24}
    sweep: {beam: [64, 256, 1024]}
  - name: cube-24 plain
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-24, plain: true}
    sweep: {beam: [1024]}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
