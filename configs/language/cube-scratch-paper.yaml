# cube-scratch under the paper's protocol. First: equisolve language archive cube --out runs/archives/cube
trainer:
  gradient_clip_val: 1.0
max_samples: 60000  # 25 passes
model:
  class_path: equisolve.language.training.LanguageTask
  init_args:
    examples:
      class_path: equisolve.language.Archive
      init_args: {path: runs/archives/cube/train.txt, puzzle: cube}
    layers: 3
    width: 96
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.005, adam_lr: 0.003, weight_decay: 0.02}
    batch_size: 32
evaluations: 3
