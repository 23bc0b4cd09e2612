PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
QUICK := tests/page tests/script tests/health tests/runs tests/store tests/wrapper

.PHONY: demo quick test lint docs bench

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q desdl_scrapy
	touch $@

demo: $(INSTALLED)
	$(BIN)/desdl demo

quick: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist worksteal -q -m "not slow" $(QUICK)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

docs: $(INSTALLED)
	$(BIN)/python docs/reference/generate.py

bench: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[peers]'
	set -e; for benchmark in benchmarks/[!_]*.py; do \
		echo "== $$benchmark"; PATH="$(abspath $(BIN)):$$PATH" python $$benchmark; \
	done
