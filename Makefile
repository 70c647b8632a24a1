PYTHON ?= python3
TESTS ?= not slow
BIN := .venv/bin
READY := .venv/.installed
MINUTES ?= 20
ARM := $(CURDIR)/build/neon
QEMU ?= qemu-aarch64-static

.PHONY: install demo gpu slurm neon test lint docs package

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dask,gymnasium,hub,kociemba,transformers,z3,dev]'
	touch $@

demo: $(READY)
	$(BIN)/python experiments/demo.py

# Tests, measures and trains on a GPU. It resumes, and GPU=--part=9 stops it within nine minutes.
gpu: $(READY)
	$(BIN)/python experiments/gpu.py --minutes $(MINUTES) $(GPU)

# One thread for each of the two workers. `make test TESTS=` adds the slow tests.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal -m "$(TESTS)"

# Starts SLURM on this machine, as root, with Debian's slurmctld, slurmd, slurm-client and munge.
slurm: $(READY)
	TEST_SLURM=1 $(BIN)/python -m pytest tests/training/test_slurm.py

# Runs the kernels on an emulated Arm processor, on x86 Linux with Debian's qemu-user-static and micromamba.
neon: $(READY) $(ARM)/.installed
	TEST_NEON="env EQUISOLVE_CACHE=$(ARM)/cache $(QEMU) -L $(ARM)/aarch64-conda-linux-gnu/sysroot $(ARM)/bin/python" \
		$(BIN)/python -m pytest tests/kernels/test_neon.py

$(ARM)/.installed:
	CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --prefix $(ARM) --platform linux-aarch64 \
		--channel conda-forge python=3.12 sysroot_linux-aarch64=2.28
	$(BIN)/python -m pip install --quiet --no-compile --target $(ARM)/lib/python3.12/site-packages --python-version 3.12 \
		--platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 --only-binary :all: \
		filelock lazy-loader numba platformdirs tqdm
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/docs

package: $(READY)
	bash .ci/package
