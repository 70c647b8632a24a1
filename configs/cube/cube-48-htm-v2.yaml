# The shipped cube-48-htm-v2: cube-48-htm, trained further on one core, with OMP_NUM_THREADS=1.
seed_everything: 1  # other walks than the first run saw
trainer:
  max_time: "00:00:50:00"
  precision: bf16-mixed  # float32 where the processor lacks bfloat16
model:
  class_path: equisolve.training.PolicyTask
  init_args:
    puzzle: {class_path: equisolve.cube.Cube, init_args: {metric: htm}}
    init_from: cube-48-htm
    # The endgame table covers the shallow depths, so few samples go to them.
    walks: {class_path: equisolve.cayley.NonCancellingWalks, init_args: {length: 18, shallow: 11}}
    loss: {class_path: equisolve.training.PolicyLoss, init_args: {value_weight: 0.03}}
    optimizer:
      class_path: equisolve.training.Muon
      init_args: {lr: 0.014, adam_lr: 0.002, weight_decay: 0.02}
    batch_size: 5280
    cpu_chunk: 264
    validation_depth: 20
    validation_walks: 512
