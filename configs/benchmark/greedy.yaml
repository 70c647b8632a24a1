# The policy alone, by scramble depth.
test_set:
  class_path: equisolve.cube.benchmark.Scrambles
  init_args: {depths: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20], count: 100}
solvers:
  - name: cube-24 greedy
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-24, greedy: true, batch_size: 250}
