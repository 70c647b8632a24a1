test_set: {class_path: equisolve.benchmark.Scrambles, init_args: {depths: [3], count: 2}}
solvers:
  - {name: greedy, class_path: equisolve.benchmark.CubeNetwork, init_args: {model: cube-24, greedy: true}}
wandb: {mode: disabled}
