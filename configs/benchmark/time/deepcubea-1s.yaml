# The default model under a budget of seconds. The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.cube.benchmark.PublicCubes
  init_args: {name: deepcubea}
limit: 200
solvers:
  - name: cube-48-v2
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-v2}
    sweep: {seconds: [1]}
