PYTHON ?= python3
BIN := .venv/bin
export DO_NOT_TRACK := 1

.PHONY: build test test-all test-oldest-clickhouse lint bench lock clean

# The oldest ClickHouse that we support. Its engine gets a folder of its own, beside the newest in .venv.
OLDEST_CHDB := .venv/chdb-26.3.0

# Verify the fixtures on DuckDB and print the verdicts. `make build VARS='{damaged: true}'` verifies a damaged copy.
build: .venv/installed
	$(BIN)/dbt build --quiet --exclude-resource-type unit_test $(if $(VARS),--vars '$(VARS)')

test: lint
	$(BIN)/dbt build --quiet --no-print
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(PYTEST_ARGS)

# Also the tests that repeat others on more engines, and every fault case on every kind of deployment.
test-all:
	FAULTS_ON_EVERY_KIND=1 $(MAKE) test PYTEST_ARGS=--exhaustive

test-oldest-clickhouse: $(OLDEST_CHDB)
	STELLAR_COMPLETENESS_CHDB=$< $(BIN)/pytest tests/python/engines/test_real_run_on_servers.py -m clickhouse --exhaustive

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 2 models tests

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(BENCH_ARGS)

# Pin what is installed. Run it after changing the dependencies in pyproject.toml and installing them.
lock:
	$(BIN)/pip freeze --exclude-editable > requirements.lock

clean:
	rm -rf .venv target logs demo.duckdb*

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	$(BIN)/python -m compileall -q python_udfs
	touch $@

.venv/chdb-%: | .venv/installed-dev
	$(BIN)/pip install --quiet --no-deps --target $@ chdb-core==$*

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@
