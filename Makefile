# Each target sets itself up in .venv, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test wheel-test bench

demo: .venv/demo.installed
	mkdir -p build
	$(BIN)/python examples/penguins.py build/penguins.csv
	$(BIN)/tallybayes train build/penguins.csv --target species --family year=ignore -o build/penguins.tb
	$(BIN)/tallybayes predict build/penguins.tb build/penguins.csv --keep species -o build/predictions.csv
	head -n 4 build/predictions.csv
	$(BIN)/tallybayes explain build/penguins.tb build/penguins.csv --row 1

test: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

# Installs the wheel, with no extras, into a clean environment, and uses it from elsewhere.
wheel-test: .venv/dev.installed
	rm -rf build/wheel
	$(BIN)/python -m build --wheel --outdir build/wheel
	$(BIN)/python -m venv build/wheel/env
	build/wheel/env/bin/pip install --quiet build/wheel/*.whl
	$(BIN)/python examples/penguins.py build/wheel/penguins.csv
	cd build/wheel && PATH="$$PWD/env/bin:$$PATH" sh ../../.ci/use-wheel

bench: .venv/dev.installed
	$(BIN)/python benchmarks/drop_ins.py

.venv/%.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
