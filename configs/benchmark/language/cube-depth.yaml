# Every kind of solver on the same cubes. docs/results.md has the commands that come first.
test_set:
  class_path: equisolve.cube.benchmark.Scrambles
  init_args: {depths: [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 100], count: 30}
solvers:
  - name: GPT-2, fine-tuned
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/cube-gpt2, max_tokens: 48}
  - name: GPT-2, from scratch
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/cube-scratch, max_tokens: 48}
  - name: dense, greedy
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: runs/versus-dense, greedy: true, batch_size: 32}
  - name: equivariant, greedy
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: runs/versus-equivariant, greedy: true, batch_size: 32}
  - name: dense, beam 256
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: runs/versus-dense, plain: true, beam: 256}
  - name: equivariant, beam 256
    class_path: equisolve.cube.benchmark.CubeNetwork
    init_args: {model: runs/versus-equivariant, plain: true, beam: 256}
  - name: Kociemba
    class_path: equisolve.cube.two_phase.Kociemba
