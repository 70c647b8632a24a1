# The post's table, and our players, on the same deals.
test_set:
  class_path: equisolve.blocks.benchmark.BlockGames
  init_args: {count: 200, max_rounds: 10000}
solvers:
  - {name: random, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: random}}
  - {name: network, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: network}}
  - {name: tree-3, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: tree-3}}
  - {name: tree-5, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: tree-5}}
  - {name: tree-10, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: tree-10}}
  - {name: tree-all, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: tree-all}}
  - {name: simple, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: simple}}
  - {name: tuned, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: tuned}}
  - {name: learned, class_path: equisolve.blocks.benchmark.BlockPlayer, init_args: {player: learned}}
