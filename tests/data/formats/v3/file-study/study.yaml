training: tiny.yaml
budget: {samples: 88}
seeds: [0]
wandb: {mode: disabled}
variants: {base: {model.network.widths: [2]}}
benchmark:
  test_set: {class_path: equisolve.cube.benchmark.CubeFile, init_args: {path: cubes.txt}}
  solvers: [{name: beam, class_path: equisolve.cube.benchmark.CubeNetwork, init_args: {beam: 4, table_depth: 2}}]
