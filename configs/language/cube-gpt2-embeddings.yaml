# cube-gpt2, with a high rate for the embeddings, for about as many examples as that sees in 40 minutes.
trainer:
  max_steps: 560
  gradient_clip_val: 1.0
  log_every_n_steps: 25
model:
  class_path: equisolve.training.LanguageTask
  init_args:
    examples:
      class_path: equisolve.language.Archive
      init_args: {path: runs/archives/cube/train.txt, puzzle: cube}
    pretrained: openai-community/gpt2
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.0002, betas: [0.9, 0.98], weight_decay: 0.0, fused: true}
    embedding_lr: 0.01
    batch_size: 4
evaluations: 4
checkpoint_seconds: 1800  # each is 1.5 GB
