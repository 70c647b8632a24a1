# Length against seconds, in quarter turns, beside rob-twophase. docs/results.md says how to build it.
test_set:
  class_path: equisolve.cube.benchmark.RandomCubes
  init_args: {count: 200, seed: 2026}
solvers:
  - name: cube-48-v2
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-48-v2}
    sweep: {seconds: [0.01, 0.1, 1]}
  - name: rob-twophase, seconds 0.01
    series: rob-twophase
    class_path: equisolve.benchmark.ExternalSolver
    init_args: &peer
      command: ./twophase -t 12 -s 2 -m 10  # its README's settings; on two cores they do no worse than -t 2
      folder: data/rob-twophase-qtm
      request: solve {problem}
      ready: Ready!
      skip: Ready!|[\d.]+ms
      answer: (?P<solution>.*)\(\d+\)
      timeout: 10
  - name: rob-twophase, seconds 0.1
    series: rob-twophase
    class_path: equisolve.benchmark.ExternalSolver
    init_args: {<<: *peer, command: ./twophase -t 12 -s 2 -m 100}
  - name: rob-twophase, seconds 1
    series: rob-twophase
    class_path: equisolve.benchmark.ExternalSolver
    init_args: {<<: *peer, command: ./twophase -t 12 -s 2 -m 1000}
