# What switching and the endgame table each contribute.
test_set:
  class_path: equisolve.cube.benchmark.RandomCubes
  init_args: {count: 500, seed: 2026}
solvers:
  - name: default
    class_path: &ours equisolve.cube.benchmark.CubeNetwork
    init_args: &beam {model: cube-48-htm-v2, beam: 64, batch_size: 50}
  - {name: no switching, class_path: *ours, init_args: {<<: *beam, switching: 0}}
  - {name: no table, class_path: *ours, init_args: {<<: *beam, table_depth: 0}}
  - {name: table of 8, class_path: *ours, init_args: {<<: *beam, table_depth: 8}}
