training: tiny.yaml
budget: {samples: 2640}
seeds: [0, 1]
wandb: {mode: disabled}
variants:
  short walks: {model.walks.length: 3}
  frozen: {model.optimizer: {class_path: torch.optim.SGD, init_args: {lr: 0.0}}}
benchmark:
  test_set: {class_path: equisolve.cube.benchmark.Scrambles, init_args: {depths: [1, 2], count: 4}}
  solvers:
    - {name: greedy, class_path: equisolve.cube.benchmark.CubeNetwork, init_args: {greedy: true}}
    - name: beam
      class_path: equisolve.cube.benchmark.CubeNetwork
      init_args: {table_depth: 0}
      sweep: {beam: [12, 144]}
