PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEMO := .venv-demo/$(BIN)
DEV := .venv/$(BIN)

.PHONY: demo test bench accuracy

demo: .venv-demo/installed
	$(DEMO)/batchpunct run sample_data/transcripts --out build/demo --ref sample_data/references
	$(DEMO)/batchpunct score build/demo sample_data/references

test: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports
	$(DEV)/pytest -n 2

# These two read BATCHPUNCT_TEST_DATA/corpus.
bench: .venv/installed
	$(DEV)/python benchmarks/speed.py "$(BATCHPUNCT_TEST_DATA)/corpus"

accuracy: .venv/installed
	$(DEV)/python benchmarks/accuracy.py "$(BATCHPUNCT_TEST_DATA)/corpus"

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/python -m pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/python -m pip install --quiet --editable '.[dev]'
	touch $@
