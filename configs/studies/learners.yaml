# Four ways to learn, each with three searches, at equal time. It ran on one core, with OMP_NUM_THREADS=1.
# The learners' and the searches' settings come from short trials with another seed and other cubes.
training: ../cube/demo.yaml
budget: {seconds: 120}
seeds: [0, 1, 2]
variants:
  walks: {evaluations: 4}
  value iteration: {evaluations: 4, model: ValueIterationTask, model.refresh: 2, model.batch_size: 528}
  Q-learning: {evaluations: 4, model: QLearningTask, model.refresh: 4, model.guidance: 0.5, model.optimizer.lr: 0.025}
  self-search: {evaluations: 4, model: SelfSearchTask}
baseline: {variant: walks, solver: beam}
benchmark:
  test_set: {class_path: equisolve.cube.benchmark.RandomCubes, init_args: {count: 50, seed: 0}}
  solvers:
    - name: beam
      class_path: equisolve.cube.benchmark.CubeNetwork
      sweep: &budgets {seconds: [0.1, 0.4]}
    - name: A*
      class_path: equisolve.cube.benchmark.CubeNetwork
      init_args:
        search: {class_path: equisolve.cayley.AStar, init_args: {width: 8, weight: 0.2}}
      sweep: *budgets
    - name: Q*
      class_path: equisolve.cube.benchmark.CubeNetwork
      init_args:
        search: {class_path: equisolve.cayley.QStar, init_args: {width: 32, weight: 0.1}}
      sweep: *budgets
