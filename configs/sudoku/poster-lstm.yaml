# The poster's size and layout: each LSTM reads all 81 cells, and they are pooled once. It needs a GPU.
trainer:
  max_time: "00:02:00:00"
model:
  class_path: equisolve.sudoku.training.SudokuTask
  init_args:
    network:
      class_path: equisolve.sudoku.networks.SudokuLSTM
      init_args: {layers: 3, units: 200, head: 200, exchange: false, restart: false}
    puzzles: {difficulty: easy, copies: 8}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0, adam_lr: 0.001}
    batch_size: 256
