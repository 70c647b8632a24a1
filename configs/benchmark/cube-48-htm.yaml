# Half turns: Kociemba's own metric.
test_set:
  class_path: equisolve.cube.benchmark.RandomCubes
  init_args: {count: 200, seed: 2026}
solvers:
  - name: cube-48-htm
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-htm}
    sweep: {beam: [256, 2048]}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
