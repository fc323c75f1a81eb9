PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-packages lint bench pin

demo: .venv/installed
	$(BIN)/carom shot --ball soccer --speed 90km/h --angle 30 --sidespin 400 --plot kick.png

test: .venv/installed-dev
	$(BIN)/python -m carom.compiler
	$(BIN)/pytest -q -rsfE -n auto

test-packages: .venv/installed-dev
	$(BIN)/pytest -q -rsfE .ci

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks

pin: .venv/installed
	$(BIN)/python tests/same_bits.py --pin

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@ .venv/installed
