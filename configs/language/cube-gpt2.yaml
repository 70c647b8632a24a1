# The paper's protocol. First: equisolve language archive cube --out runs/archives/cube
trainer:
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
  gradient_clip_val: 1.0
  log_every_n_steps: 25
max_samples: 9500  # four passes
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples:
      class_path: equisolve.language.Archive
      init_args: {path: runs/archives/cube/train.txt, puzzle: cube, held_out: 64}
    pretrained: openai-community/gpt2
    optimizer:
      class_path: torch.optim.AdamW
      # After 480 examples, rates of 0.0001, 0.0003 and 0.001 gave validation losses of 1.66, 1.67 and 1.69.
      init_args: {lr: 0.0001, betas: [0.9, 0.98], weight_decay: 0.0, fused: true}
    batch_size: 8
    validation_examples: 64
evaluations: 4
checkpoint_seconds: 600  # each is 1.5 GB
