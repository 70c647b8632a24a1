# The headline figures. The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.cube.benchmark.PublicCubes
  init_args: {name: deepcubea}
solvers:
  - name: cube-48
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48, batch_size: 8}
    sweep: {beam: [128, 1024]}
  - name: cube-48 plain
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48, plain: true, batch_size: 8}
    sweep: {beam: [1024]}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
