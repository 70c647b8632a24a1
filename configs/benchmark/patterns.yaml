# Two symmetric patterns, whose optimal lengths Michael Reid and Jerry Bryan established.
test_set:
  class_path: equisolve.cube.benchmark.CubeFile
  init_args: {path: experiments/patterns.tsv}
solvers:
  - name: cube-48-v2
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-v2}
    sweep: {seconds: [5]}
