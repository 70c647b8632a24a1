seed_everything: 0
trainer:
  accelerator: cpu
  strategy: auto
  devices: auto
  num_nodes: 1
  precision: null
  logger: null
  callbacks:
  - class_path: tests.helpers.Script
    init_args:
      terminate:
      - 1
      kill_in_save: -1
      poison: -1
      end_wandb: -1
      weights: ''
  fast_dev_run: false
  max_epochs: null
  min_epochs: null
  max_steps: 4
  min_steps: null
  max_time: null
  limit_train_batches: null
  limit_val_batches: null
  limit_test_batches: null
  limit_predict_batches: null
  overfit_batches: 0.0
  val_check_interval: null
  check_val_every_n_epoch: 1
  num_sanity_val_steps: null
  log_every_n_steps: null
  enable_checkpointing: false
  enable_progress_bar: null
  enable_model_summary: false
  accumulate_grad_batches: 1
  gradient_clip_val: null
  gradient_clip_algorithm: null
  deterministic: null
  benchmark: null
  inference_mode: true
  use_distributed_sampler: true
  profiler: null
  detect_anomaly: false
  barebones: false
  plugins: null
  sync_batchnorm: false
  reload_dataloaders_every_n_epochs: 0
  default_root_dir: sudoku-run
  enable_autolog_hparams: true
  model_registry: null
model:
  class_path: equisolve.training.SudokuTask
  init_args:
    network:
      class_path: equisolve.models.SudokuCNN
      init_args:
        layers: 1
        filters: 2
        residual: true
        position_bias: true
    puzzles:
      difficulty: null
      clues: 60
      hardest_of: 1
      copies: 1
      revealed: 0.0
    validation: null
    validation_puzzles: 2
    init_from: null
    batch_size: 2
    optimizer: null
    warmup_steps: 20
version: 1
checkpoint_seconds: 60.0
evaluations: 0
wandb:
  mode: disabled
  project: null
  entity: null
  name: null
  group: null
