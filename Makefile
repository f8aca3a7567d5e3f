PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test check bench constraints

demo: .venv/app-installed
	$(BIN)/fluxmark demo $(ARGS)

test: .venv/browser-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

check: .venv/tools-installed node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.support.javascript

bench: .venv/browser-installed
	$(BIN)/python -m benchmarks.speed $(ARGS)

# After a deliberate upgrade of the packages in .venv.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app-installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Fluxmark into .venv"
	$(PIP) --editable .
	touch $@

.venv/tools-installed: .venv/app-installed
	$(PIP) --editable '.[dev]'
	touch $@

.venv/browser-installed: .venv/tools-installed
	$(BIN)/python -m tests.support.chromium
	touch $@

# Node and npm come from a wheel in .venv. No lock file is kept: it would record download addresses.
node_modules/.installed: package.json | .venv/tools-installed
	$(BIN)/npm install --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
	touch $@
