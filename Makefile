PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench fit stress system-packages

run: .venv/run.installed
	$(BIN)/python cli.py

test: .venv/test.installed system-packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# make bench SHARED=path/to/reference ONLY="evidence profiling"
bench: .venv/test.installed system-packages
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m benchmarks $(if $(SHARED),--shared $(SHARED)) $(ONLY)

# make fit SHARED=path/to/reference
fit: .venv/run.installed
	$(BIN)/python -m benchmarks.fit --shared $(or $(SHARED),../shared)

stress: .venv/test.installed system-packages
	$(BIN)/python -m tests.stress

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@ .venv/run.installed

system-packages:
	@bash .ci/system-packages
