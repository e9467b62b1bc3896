PYTHON ?= python3
BIN := .venv/bin
OLDEST ?= .venv/oldest
TESTS ?= tests

.PHONY: demo test test-oldest lint bench

demo: .venv/.installed
	$(BIN)/nodewise demo

test: lint
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

# The tests, with every dependency at the lower bound that pyproject.toml gives it.
test-oldest:
	$(PYTHON) -m venv $(OLDEST)
	sed -nE 's/.*"([a-z-]+)(\[.*\])?>=([0-9.]+)".*/\1==\3/p' pyproject.toml > $(OLDEST)/bounds.txt
	$(OLDEST)/bin/python -m pip install --quiet --constraint $(OLDEST)/bounds.txt --editable '.[test]'
	$(OLDEST)/bin/pytest $(TESTS)

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench .venv/featuretools/.installed .venv/pecanpy/.installed
	$(BIN)/python -m benchmarks

# Peers that need older libraries get environments of their own.
.venv/%/.installed: benchmarks/peers/%-requirements.txt | $(BIN)/python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
