seed_everything: 0
trainer:
  accelerator: cpu
  strategy: auto
  devices: '1'
  num_nodes: 1
  precision: null
  logger: null
  callbacks: null
  fast_dev_run: false
  max_epochs: null
  min_epochs: null
  max_steps: -1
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
  log_every_n_steps: 1
  enable_checkpointing: false
  enable_progress_bar: false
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
  default_root_dir: study/base-88-samples/seed-0
  enable_autolog_hparams: true
  model_registry: null
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle:
      class_path: equisolve.cube.Cube
      init_args:
        metric: qtm
    network:
      class_path: equisolve.models.PuzzlePolicy
      init_args:
        group: 24
        encoding: pieces
        widths:
        - 2
        blocks: 1
        activation: relu
        lookahead: 0
    walks:
      class_path: equisolve.cayley.NonCancellingWalks
      init_args:
        length: 22
        shallow: 0
    loss: null
    lookahead_weight: 0.5
    init_from: null
    new_heads: false
    cpu_chunk: null
    validation_depth: 3
    validation_walks: 8
    validation_rollouts: 8
    batch_size: 44
    optimizer: null
    warmup_steps: 2
    compile: false
version: 1
checkpoint_seconds: 60.0
evaluations: 1
max_samples: 88
max_nodes: null
wandb:
  mode: disabled
  project: null
  entity: null
  name: base, seed 0
  group: study
  job_type: base
  id: f82c3fa816e0
