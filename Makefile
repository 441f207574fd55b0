# Each target sets up what it needs in .venv, from Python 3.14 or later and Rust 1.100 or later.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
CORE := python/flukecheck/_core.abi3.so
RUST := Cargo.toml Cargo.lock $(shell find rust -name '*.rs' -o -name Cargo.toml)
export PYO3_PYTHON := $(abspath $(BIN)/python)

.PHONY: demo test lint docs figures schema bench calibrate dist check-dist

demo: $(CORE) $(VENV)/demo.installed
	$(BIN)/python examples/demo.py

test: $(CORE) $(VENV)/test.installed
	cargo test --locked -p flukecheck-core
	$(BIN)/pytest -q

lint: $(CORE) $(VENV)/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest flukecheck._core --allowlist .ci/stubtest-allowlist.txt
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

docs: $(VENV)/docs.installed
	$(BIN)/mkdocs build --strict

figures: $(VENV)/test.installed
	$(BIN)/python benches/headlines.py

schema: $(CORE)
	$(BIN)/python -c 'import json, msgspec; from flukecheck._record.format_2 import Record; \
		print(json.dumps(msgspec.json.schema(Record), indent=1))' > python/flukecheck/record.schema.json

bench: $(CORE) $(VENV)/bench.installed
	$(BIN)/python benches/run.py $(ARGS)

calibrate: $(CORE) $(VENV)/test.installed
	OMP_NUM_THREADS=1 $(BIN)/python benches/calibrate.py $(ARGS)

# Zig links against an old glibc, so that the wheel installs on any Linux since 2014.
dist: $(VENV)/dist.installed
	rm -rf dist
	$(BIN)/maturin sdist --out dist
	PATH="$(abspath $(BIN)):$$PATH" maturin build --release --zig --compatibility manylinux2014 --target-dir target/dist --out dist
	$(BIN)/auditwheel show dist/*.whl

check-dist: dist
	$(BIN)/python .ci/check_dist.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$@ -m pip install -q 'pip>=26.3'

$(VENV)/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --group $*
	touch $@

$(CORE): $(RUST) $(VENV)/build.installed
	VIRTUAL_ENV="$(abspath $(VENV))" env -u CONDA_PREFIX $(BIN)/maturin develop --release
	touch $@

.PRECIOUS: $(VENV)/%.installed
