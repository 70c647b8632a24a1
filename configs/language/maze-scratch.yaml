# First: equisolve language archive maze --arrows --out runs/archives/maze
trainer:
  max_time: "00:00:10:00"
  gradient_clip_val: 1.0
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples:
      class_path: equisolve.language.Archive
      init_args: {path: runs/archives/maze/train.txt, puzzle: maze, held_out: 128}
    layers: 3
    width: 96
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.005, adam_lr: 0.003, weight_decay: 0.02}
    batch_size: 16
    validation_examples: 128
