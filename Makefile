UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
BIN := .venv/bin
# A folder of public data sets, for the benchmarks that use them.
DATA ?= $(wildcard ../shared/data)
WITH_DATA := $(if $(DATA),--data $(DATA))

.PHONY: run test pytest check bench trust install install-dev

run: install
	$(BIN)/assignable run

# With no cache, mypy takes a minute on one core, so the tests start beside it.
test:
	$(MAKE) --no-print-directory --jobs 2 check pytest

pytest: install-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

check: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install-dev
	$(BIN)/python -m benchmarks.speed $(WITH_DATA) $(ARGS)

trust: install-dev
	$(BIN)/python -m benchmarks.trust $(WITH_DATA) $(ARGS)

install: $(UV)
	$(UV) sync --locked --compile-bytecode --no-dev --inexact --quiet

install-dev: $(UV)
	$(UV) sync --locked --compile-bytecode --all-groups --quiet
	@# Under PYTHONDONTWRITEBYTECODE, each of the tests' hundreds of processes would compile the source anew.
	$(BIN)/python -m compileall -q src flows serving

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
