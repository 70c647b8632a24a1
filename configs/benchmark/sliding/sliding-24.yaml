test_set: {class_path: equisolve.sliding.benchmark.RandomBoards, init_args: {count: 50, side: 5, seed: 0}}
solvers:
  - name: sliding-24
    class_path: equisolve.sliding.benchmark.SlidingNetwork
    init_args: {side: 5}
    sweep: {beam: [1024]}
  - name: Manhattan distance
    class_path: equisolve.sliding.benchmark.SlidingNetwork
    init_args: {model: manhattan, side: 5}
    sweep: {beam: [512]}
