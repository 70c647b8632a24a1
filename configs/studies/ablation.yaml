# What symmetry, inputs, walks and each part of the search are worth. It ran on one core, with OMP_NUM_THREADS=1.
# The rates, widths and batch sizes of the first three variants were tuned by hill climbing on a fourth seed,
# those of the dense one most. The variants with pairs have ten times the inputs, and are not tuned.
training: ../cube/ablation.yaml
budget: {seconds: 30}
seeds: [0, 1, 2]
variants:
  24-fold:
    budget: {seconds: [3, 10, 30, 120]}
  48-fold:
    budget: {seconds: [3, 10, 30, 120]}
    solvers: [default]
    model.network.group: 48
    model.network.widths: [24, 8]
    model.optimizer.lr: 0.12
  dense:
    budget: {seconds: [120]}
    solvers: [default, plain]
    model.network.group: 1
    model.network.widths: [512, 128]
    model.optimizer.lr: 0.12
    model.batch_size: 8448
    model.cpu_chunk: 4224
  restart walks: {solvers: [default], model.walks: equisolve.cayley.RestartWalks}
  stickers: {solvers: [default], model.network.encoding: stickers}
  pairs: {solvers: [default], model.network.encoding: pairs, model.network.widths: [32, 32]}
  dense pairs:
    solvers: [default]
    model.network.group: 1
    model.network.encoding: pairs
    model.network.widths: [128, 128]
    model.batch_size: 4224
baseline: {variant: 24-fold, solver: default}
benchmark:
  test_set: {class_path: equisolve.cube.benchmark.RandomCubes, init_args: {count: 50, seed: 0}}
  solvers:
    - {name: default, class_path: &ours equisolve.cube.benchmark.CubeNetwork, init_args: &beam {beam: 256, batch_size: 25}}
    - {name: plain, class_path: *ours, init_args: {<<: *beam, plain: true}}
    - {name: no table, class_path: *ours, init_args: {<<: *beam, table_depth: 0}}
    - {name: no inverse, class_path: *ours, init_args: {<<: *beam, inverse: false}}
    - {name: no value, class_path: *ours, init_args: {<<: *beam, value: false}}
