# Fresh easy puzzles, of the kind that the paper used.
trainer:
  max_time: "00:00:40:00"
  gradient_clip_val: 1.0
  log_every_n_steps: 25
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples: equisolve.language.SudokuExamples
    pretrained: distilbert/distilgpt2
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.0002, betas: [0.9, 0.98], weight_decay: 0.0, fused: true}
    batch_size: 4
    validation_examples: 16
evaluations: 4
checkpoint_seconds: 600  # each is 1 GB
