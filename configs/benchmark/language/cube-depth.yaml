# The 24-fold policy, Kociemba and GPT-2 on the same cubes. First train configs/language/cube-gpt2.yaml.
test_set:
  class_path: equisolve.cube.benchmark.Scrambles
  init_args: {depths: [1, 2, 3, 4, 5, 8, 12, 16, 100], count: 30}
solvers:
  - name: GPT-2, fine-tuned
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/cube-gpt2, max_tokens: 48}
  - name: cube-24, greedy
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-24, greedy: true, batch_size: 32}
  - name: cube-24, beam 256
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: cube-24, plain: true, beam: 256}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
