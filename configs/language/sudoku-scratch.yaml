# A small GPT-2 on fresh easy puzzles, with one token for each symbol.
trainer:
  max_time: "00:00:10:00"
  gradient_clip_val: 1.0
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples: equisolve.language.SudokuExamples
    layers: 3
    width: 96
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.005, adam_lr: 0.003, weight_decay: 0.02}
    batch_size: 16
    validation_examples: 128
