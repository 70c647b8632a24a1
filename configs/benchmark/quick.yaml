# Half a minute, and nothing to download.
test_set:
  class_path: equisolve.cube.benchmark.RandomCubes
  init_args: {count: 20, seed: 0}
solvers:
  - name: default model
    class_path: equisolve.cube.benchmark.CubeNetwork
    sweep: {beam: [64, 256, 1024]}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
