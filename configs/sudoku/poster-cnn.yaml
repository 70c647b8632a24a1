# The poster's size, 33M parameters, which needs a GPU. For its smaller network, set layers to 10.
trainer:
  max_time: "00:02:00:00"
  precision: bf16-mixed
model:
  class_path: equisolve.sudoku.training.SudokuTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.SudokuCNN
      init_args: {layers: 15, filters: 512, residual: false, position_bias: false}
    puzzles: {difficulty: easy, copies: 8}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0, adam_lr: 0.0003}
    batch_size: 256
