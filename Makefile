PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test wheel-test manual

demo: $(VENV)/.base
	$(BIN)/clinspan tag examples/notes --to highlights

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

manual: $(VENV)/.dev
	$(BIN)/mkdocs build

# What users get: the built package, in an environment of its own, without torch.
wheel-test: $(VENV)/.dev
	$(BIN)/python .ci/check_wheel.py

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.base
	$(PIP) torch==2.13.0
	$(PIP) --editable ".[dev]"
	touch $@
