PYTHON ?= python3
BIN := .venv/bin
# Without Node, the tests of JavaScript clients skip.
JS_CLIENTS := $(if $(shell command -v npm),tests/interop/node_modules tests/web/node_modules)

# The tests start hundreds of processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run play test test-lowest lint bench

run: .venv/.runtime
	$(BIN)/python -m broker $(ARGS)

play: .venv/.runtime
	$(BIN)/python -m client $(ARGS)

test: .venv/.dev $(JS_CLIENTS)
	$(BIN)/python -m pytest -n 3 $(ARGS)

test-lowest: .venv/.dev
	$(BIN)/python -m tests.lowest $(ARGS)

lint: .venv/.dev tests/web/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent --prefix tests/web check

bench: .venv/.dev
	$(BIN)/python -m tests.bench $(ARGS)

# Checked first, and a failed attempt leaves nothing, so that the next one starts clean.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	    echo "Turtleship needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) --version 2>&1)."; \
	    echo "Choose another, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml broker/embedding/pytest_plugin.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.runtime

%/node_modules: %/package.json
	npm install --prefix $* --no-package-lock --no-audit --no-fund
	touch $@
