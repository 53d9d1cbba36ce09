PYTHON ?= python3
ENVS ?= $(CURDIR)/.envs
UV := $(ENVS)/uv/bin/uv
DEV := $(ENVS)/dev/bin

.PHONY: install demo lint quick test

$(UV):
	$(PYTHON) -m venv $(ENVS)/uv
	$(ENVS)/uv/bin/pip install --quiet uv==0.14.0

$(ENVS)/dev/ready: pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(ENVS)/dev
	$(UV) pip install --quiet --compile-bytecode --python $(DEV)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

install: $(ENVS)/dev/ready

lint: install
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy

quick: lint
	$(DEV)/pytest -q

test: quick
