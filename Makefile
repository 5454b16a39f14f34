# Each target sets itself up in .venv, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
KERNELS := setup.py $(wildcard $(addprefix src/tallybayes/kernels/*.,py pxd c h))
# The tests that run every kernel: the laws, and the comparisons with plain references.
KERNEL_TESTS := tests/kernels tests/families/test_laws.py tests/families/test_reference.py \
	tests/families/test_hard_inputs.py tests/learners/test_dependence.py tests/tallies tests/text
PARALLEL := -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo test levels-test checked-test spark-test wheel-test windows-test arm-test bench

demo: .venv/demo.installed
	mkdir -p build
	$(BIN)/python examples/penguins.py build/penguins.csv
	$(BIN)/tallybayes train build/penguins.csv --target species --family year=ignore -o build/penguins.tb
	$(BIN)/tallybayes predict build/penguins.tb build/penguins.csv --keep species -o build/predictions.csv
	head -n 4 build/predictions.csv
	$(BIN)/tallybayes explain build/penguins.tb build/penguins.csv --row 1 --by column

# The tests start Python hundreds of times, and it may be set to write no bytecode by itself.
test: .venv/dev.installed
	$(BIN)/python -m compileall -q src
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q $(PARALLEL)

# `make test` runs at the highest instruction level that the processor has. This runs the others.
levels-test: .venv/dev.installed
	set -e; for level in $$($(BIN)/python -c \
		'from tallybayes.kernels.vectors import available_levels; print(*available_levels()[:-1])'); \
	do TALLYBAYES_INSTRUCTIONS=$$level $(BIN)/pytest -q $(PARALLEL) $(KERNEL_TESTS); done

# On a build with bounds checks and AddressSanitizer. It needs GCC.
checked-test: .venv/dev.installed
	rm -rf build/checked && mkdir -p build
	TALLYBAYES_CHECKED_BUILD=1 $(BIN)/python -m build --outdir build/checked >build/checked.log 2>&1
	$(BIN)/pip install --quiet --no-deps --target build/checked/site build/checked/*.whl
	PYTHONPATH=build/checked/site .ci/sanitized $(BIN)/pytest -q $(PARALLEL) $(KERNEL_TESTS) \
		tests/columns tests/evaluation tests/learners tests/mail/test_tokens.py \
		-W error::pytest.PytestUnraisableExceptionWarning

# The tests of exports in Spark, which is too large for CI. It needs Java 17 or later.
spark-test: .venv/dev.installed
	test -d build/spark || $(BIN)/pip install --quiet --target build/spark pyspark
	PYTHONPATH=build/spark $(BIN)/pytest -q -k spark tests/export tests/families/test_laws.py

# Installs the wheel, with no extras, into a clean environment, and uses it from elsewhere.
wheel-test: .venv/dev.installed
	rm -rf build/wheel
	$(BIN)/python -m build --outdir build/wheel >/dev/null
	$(BIN)/python -m venv build/wheel/env
	build/wheel/env/bin/pip install --quiet build/wheel/*.whl
	$(BIN)/python examples/penguins.py build/wheel/penguins.csv
	cd build/wheel && PATH="$$PWD/env/bin:$$PATH" sh ../../.ci/use-wheel

# Under Wine and QEMU, which are too slow for CI. `TESTS=tests/kernels` chooses among the tests.
windows-test arm-test: %-test:
	PYTHON=$(PYTHON) .ci/emulated $* $(TESTS)

# `make bench ONLY=headline` gives the main table alone.
bench: .venv/dev.installed
	$(BIN)/python benchmarks/drop_ins.py $(ONLY)

# Installing again compiles the kernels that have changed, and no others.
.venv/%.installed: pyproject.toml $(KERNELS)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
