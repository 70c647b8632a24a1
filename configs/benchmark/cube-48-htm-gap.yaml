# The gap to optimal in half turns. docs/results.md says how to make the file.
test_set:
  class_path: equisolve.cube.benchmark.CubeFile
  init_args: {path: data/nissy_htm_125.tsv}
solvers:
  - name: cube-48-htm
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-htm}
    sweep: {beam: [2048]}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
