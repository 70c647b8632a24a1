# The paper's protocol. First: equisolve language archive cube --out runs/archives/cube
trainer:
  max_time: "00:00:40:00"
  gradient_clip_val: 1.0
  log_every_n_steps: 25
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples:
      class_path: equisolve.language.Archive
      init_args: {path: runs/archives/cube/train.txt, puzzle: cube}
    pretrained: openai-community/gpt2
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.00015, betas: [0.9, 0.98], weight_decay: 0.0, fused: true}
    batch_size: 4
evaluations: 4
checkpoint_seconds: 600  # each is 1.5 GB
