PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint bench

demo: .venv/installed
	$(BIN)/casino run classic

test: .venv/installed-dev
	$(BIN)/python -m pytest -q -n auto

test-all: test
	$(BIN)/python -m pytest -q -n auto -m "long or outside"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python benchmarks/run.py

# Debian's Python comes without ensurepip unless python3-venv is installed.
$(BIN)/pip:
	$(PYTHON) -m venv .venv || { echo "Python needs its venv module (python3-venv on Debian)"; exit 1; }

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -e ".[dev]"
	touch $@ .venv/installed
