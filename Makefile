PYTHON ?= python3
BIN := .venv/bin

.PHONY: run play test lint bench

run: .venv/.runtime
	$(BIN)/python -m broker $(ARGS)

play: .venv/.runtime
	$(BIN)/python -m client $(ARGS)

test: .venv/.dev
	$(BIN)/python -m pytest -n 3 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m tests.bench $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.runtime
