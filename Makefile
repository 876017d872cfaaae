PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install run test lint quick-check reproduce bench constraints

install: $(VENV)/.installed

run: install
	$(BIN)/fer-bench run $(ARGS)

test: $(VENV)/.developing
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick-check: install
	$(BIN)/fer-bench reproduce quick --check $(ARGS)

reproduce: $(VENV)/.developing
	$(BIN)/fer-bench reproduce --out outputs/reproduction $(ARGS)

bench: $(VENV)/.developing
	$(BIN)/python scripts/benchmark.py $(ARGS)

# Records the installed versions, without a build tag such as +cpu.
constraints: $(VENV)/.developing
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/.developing: $(VENV)/.installed
	$(PIP) --editable ".[deep,cluster,dev]"
	touch $@
