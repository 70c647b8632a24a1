PYTHON ?= python3
TESTS ?= not slow
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install demo test lint docs package

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[kociemba,transformers,z3,dev]'
	touch $@

demo: $(READY)
	$(BIN)/python experiments/demo.py

# One thread for each of the two workers. `make test TESTS=` adds the slow tests.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal -m "$(TESTS)"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/docs

package: $(READY)
	bash .ci/package
