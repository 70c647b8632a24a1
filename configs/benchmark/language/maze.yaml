# Held-out mazes. docs/results.md has the commands that come first.
test_set:
  class_path: equisolve.language.benchmark.ArchiveSet
  init_args: {path: runs/archives/maze/test.txt, puzzle: maze}
limit: 256
solvers:
  - name: distilgpt2, fine-tuned
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/maze-distilgpt2, max_tokens: 48}
  - name: GPT-2, from scratch
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/maze-scratch, max_tokens: 48}
