# The paper's protocol: its held-out cubes. docs/results.md has the commands that come first.
test_set:
  class_path: equisolve.language.benchmark.ArchiveSet
  init_args: {path: runs/archives/cube/test.txt, puzzle: cube}
solvers:
  - name: GPT-2, fine-tuned
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/cube-gpt2, max_tokens: 48}
  - name: GPT-2, from scratch
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/cube-scratch-paper, max_tokens: 48}
