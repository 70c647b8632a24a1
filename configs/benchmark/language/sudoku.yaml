# The test set is a download: see docs/evaluating.md.
test_set:
  class_path: equisolve.sudoku.benchmark.PublicSudokus
  init_args: {name: kaggle_5000}
limit: 128
solvers:
  - name: distilgpt2, fine-tuned
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/sudoku-distilgpt2, max_tokens: 90}
  - name: GPT-2, from scratch
    class_path: equisolve.language.benchmark.LanguageSolver
    init_args: {model: runs/sudoku-scratch, max_tokens: 90}
