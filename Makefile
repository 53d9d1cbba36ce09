PYTHON ?= python3
ENVS ?= .envs
PORT ?= 8080
# Narrow the Galaxy tests, as in: make test-galaxy TOOLS="bin refine" WORKFLOWS=
TOOLS ?= $(patsubst tools/mglex_%.xml,%,$(wildcard tools/mglex_*.xml))
WORKFLOWS ?= $(patsubst workflows/%.gxwf.yml,%,$(wildcard workflows/*.gxwf.yml))

# Galaxy and Planemo need h5py, which has no build for a later Python.
GALAXY_PYTHON_VERSION := $(shell cat .python-version)
UV := $(ENVS)/uv/bin/uv
DEV := $(ENVS)/dev/bin
GALAXY_PYTHON := $(ENVS)/galaxy/bin/python
PLANEMO := PLANEMO_GLOBAL_WORKSPACE=build/planemo $(ENVS)/planemo/bin/planemo
WITH_GALAXY := $(GALAXY_PYTHON) galaxy/with_galaxy.py --tool-environment $(ENVS)/tools
SIDE_BY_SIDE := --no-print-directory --jobs=3 $(if $(filter output-sync,$(.FEATURES)),--output-sync=target)

.PHONY: install install-galaxy demo lint quick test lint-galaxy shed galaxy test-galaxy test-slurm \
	test-installed test-lowest benchmark-galaxy on-galaxy tool-tests workflow-tests user-tests

# Environments. Galaxy pins all its dependencies, and the tools must not see them.

# Without bytecode, and with PYTHONDONTWRITEBYTECODE set, every job would compile its libraries again.
define environment
$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
$(UV) pip install --quiet --compile-bytecode --python $(@D)/bin/python $(1)
$(2)
touch $@
endef

$(UV):
	$(PYTHON) -m venv $(ENVS)/uv
	$(ENVS)/uv/bin/pip install --quiet uv==0.14.1

$(ENVS)/dev/ready: pyproject.toml constraints.txt | $(UV)
	$(call environment,--constraint constraints.txt --editable '.[dev]')

$(ENVS)/galaxy/ready $(ENVS)/planemo/ready $(ENVS)/tools/ready: private override PYTHON := python$(GALAXY_PYTHON_VERSION)

$(ENVS)/galaxy/ready $(ENVS)/planemo/ready: $(ENVS)/%/ready: galaxy/%.txt | $(UV)
	$(call environment,--requirement $<)

$(ENVS)/tools/ready: tools/macros.xml | $(UV)
	python3 galaxy/requirements.py > $(ENVS)/tools.txt
	$(call environment,--exact --requirement $(ENVS)/tools.txt,$(UV) pip check --python $(@D)/bin/python)

install: $(ENVS)/dev/ready

install-galaxy: $(ENVS)/galaxy/ready $(ENVS)/planemo/ready $(ENVS)/tools/ready

# The command

demo: install
	$(DEV)/mglex bin --contigs test-data/contigs.fasta --reads test-data/*_1.fq.gz --mates test-data/*_2.fq.gz \
		--output demo
	@echo "The bins are in demo/bins, and the report is demo/report.pdf"

lint: install
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy

quick: lint
	$(DEV)/pytest -q --numprocesses auto

test:
	$(MAKE) $(SIDE_BY_SIDE) quick install-galaxy lint-galaxy
	$(MAKE) --no-print-directory test-galaxy

# As users get it: outside the checkout, from a wheel and from the last commit.
test-installed: | $(UV)
	rm -rf build/wheel
	$(UV) build --quiet --wheel --out-dir build/wheel
	tests/run_installed.sh $(abspath $(UV)) $(PYTHON) $(CURDIR)/build/wheel/*.whl git+file://$(CURDIR)

# The test tools go in second, so that they do not raise the versions.
$(ENVS)/lowest/ready: pyproject.toml | $(UV)
	$(call environment,--resolution lowest-direct --editable .)
	$(UV) pip freeze --quiet --exclude-editable --python $(@D)/bin/python > $(ENVS)/lowest.txt
	$(call environment,--constraint $(ENVS)/lowest.txt --editable '.[dev]')

test-lowest: $(ENVS)/lowest/ready
	$(ENVS)/lowest/bin/pytest -q --numprocesses auto --disable-warnings

# Galaxy

# Planemo writes the archive beside the folder that it packs, so it packs a copy.
# The copy leaves out the caches, which the Python tests may be writing just then.
shed: $(ENVS)/planemo/ready
	rm -rf build/mglex build/shed
	mkdir -p build/mglex build/shed
	tar -cf - --exclude __pycache__ .shed.yml LICENSE mglex_core test-data tools | tar -xf - -C build/mglex
	$(PLANEMO) shed_build build/mglex >&2
	tar -xzf build/mglex.tar.gz -C build/shed

# version_bumped would ask the public Tool Shed.
lint-galaxy: shed
	$(PLANEMO) lint --fail_level warn --report_level warn build/shed
	$(PLANEMO) shed_lint --tools --fail_level warn --report_level warn --skip version_bumped build/mglex
	$(PLANEMO) workflow_lint --fail_level warn --report_level warn workflows/*.gxwf.yml

galaxy: $(ENVS)/galaxy/ready $(ENVS)/tools/ready
	$(WITH_GALAXY) --tools tools --state build/galaxy --port $(PORT) -- $(GALAXY_PYTHON) galaxy/welcome.py

# The wrappers are tested as an administrator gets them: from the Tool Shed archive.
test-galaxy: install install-galaxy shed
	$(WITH_GALAXY) --tools build/shed -- $(MAKE) $(SIDE_BY_SIDE) --keep-going on-galaxy

# As on a real cluster, the jobs cannot write to the tools' folder.
test-slurm: install-galaxy shed
	unshare --net --uts --mount sh -c 'mount --bind -o ro build/shed build/shed && galaxy/with_slurm.sh \
		$(WITH_GALAXY) --tools build/shed -- $(GALAXY_PYTHON) -m pytest -q -s galaxy/tests/test_slurm.py'

benchmark-galaxy: install install-galaxy shed
	$(DEV)/python benchmarks/workflow_inputs.py
	$(WITH_GALAXY) --tools build/shed -- $(GALAXY_PYTHON) benchmarks/through_galaxy.py $(WORKFLOWS)

# These need the variables that with_galaxy.py sets.

PLANEMO_TEST = mkdir -p build && $(PLANEMO) test --engine external_galaxy --galaxy_url "$$GALAXY_URL" \
	--galaxy_admin_key "$$GALAXY_ADMIN_KEY" --galaxy_user_key "$$GALAXY_USER_KEY" --no_shed_install \
	--test_timeout 900 --test_output build/$@.html --test_output_json build/$@.json

on-galaxy: tool-tests workflow-tests user-tests

tool-tests:
	$(if $(TOOLS),$(PLANEMO_TEST) $(TOOLS:%=tools/mglex_%.xml))

workflow-tests:
	$(if $(WORKFLOWS),$(PLANEMO_TEST) $(WORKFLOWS:%=workflows/%.gxwf.yml))

user-tests:
	MGLEX=$(DEV)/mglex $(GALAXY_PYTHON) -m pytest -q -rs galaxy/tests --ignore galaxy/tests/test_slurm.py
