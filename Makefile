PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
STUDIES := kennewick china_cmaq korea denver beijing california ontario
BENCHMARKS := $(shell grep -l __main__ benchmarks/*.py)

export MLFLOW_DISABLE_TELEMETRY := true

.PHONY: install demo test lint bench studies mlflow

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("hazecast needs Python 3.11 or later" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

install: $(READY)

demo: $(READY)
	$(BIN)/kedro run

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: $(READY)
	for script in $(BENCHMARKS); do echo "$$(date +%T) $$script"; $(BIN)/python $$script || exit; done

studies: $(READY)
	for study in $(STUDIES); do $(BIN)/kedro run --env $$study || exit; done

mlflow: $(READY)
	$(BIN)/kedro compare
