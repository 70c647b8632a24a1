training: tiny.yaml
budget: {samples: 88}
seeds: [0]
wandb: {mode: disabled}
variants: {dense: {model.network.group: 1}}
benchmark:
  test_set: {class_path: equisolve.benchmark.Scrambles, init_args: {depths: [1], count: 2}}
  solvers: [{name: beam, class_path: equisolve.benchmark.CubeNetwork, init_args: {beam: 4, table_depth: 1}}]
