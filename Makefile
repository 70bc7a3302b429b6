PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# On Linux without a GPU, save gigabytes: TORCH="torch --index-url https://download.pytorch.org/whl/cpu"
TORCH ?= torch==2.13.0

.PHONY: demo test lint bench messages

# ARGS goes to the command, as in: make demo ARGS="--port 8001"
demo: $(VENV)/.installed
	exec $(BIN)/mtreview demo $(ARGS)

test: $(VENV)/.installed-test $(VENV)/.installed-neural
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(or $(ARGS),-m "not slow")

lint: $(VENV)/.installed-test $(VENV)/.installed-neural $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks $(ARGS)

# Needs GNU gettext. Run it after changing any text that volunteers see, and again once translated.
messages: $(VENV)/.installed
	$(BIN)/python manage.py makemessages --all --no-location --no-wrap --no-obsolete
	$(BIN)/python manage.py compilemessages --ignore '.*'

$(VENV)/.installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mtreview needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --editable .
	@touch $@

$(VENV)/.torch: | $(VENV)/.installed
	$(BIN)/python -c 'import torch' 2>/dev/null || $(BIN)/python -m pip install --disable-pip-version-check --quiet $(TORCH)
	@touch $@

$(VENV)/.installed-neural: $(VENV)/.torch

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --editable '.[$*]'
	@touch $@
