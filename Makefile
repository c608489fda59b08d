# `make` runs the embedded default and `make test` the tests. Each sets up what it needs in .venv.

PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
# OpenMP's idle threads would spin on the core that the other worker needs.
PYTEST := OMP_WAIT_POLICY=passive $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: run embed test test-slow lint reference lock bytecode github-schema claude-code conda search-tools
.DELETE_ON_ERROR:

run: $(VENV)/run.stamp bytecode
	@$(BIN)/python -m goldtrace run $(ARGS)

# PyTorch and all else that `dense`, `rerank` and the slurm profile need. Their tests skip without it.
embed: $(VENV)/embed.stamp

test: $(VENV)/dev.stamp bytecode github-schema claude-code
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: $(VENV)/dev.stamp bytecode github-schema claude-code conda search-tools
	PATH="$$PATH:$(CURDIR)/$(VENV)/conda/condabin" $(PYTEST) -m slow $(ARGS)

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/run.stamp
	$(BIN)/python -m goldtrace.workflow.plan.reference
	$(BIN)/python scripts/study_tables.py
	$(BIN)/python scripts/rule_graph.py

# Keeps the pinned versions that still fit; ARGS=--upgrade takes the newest. Needs uv.
lock:
	$(COMPILE) --extra dev --output-file requirements/dev.txt $(ARGS)
	$(COMPILE) --constraint requirements/dev.txt --output-file requirements/run.txt
	$(COMPILE) --constraint requirements/dev.txt --extra embed --extra slurm --output-file requirements/embed.txt $(ARGS)
	sed -E '/^(nvidia-|cuda-|triton=)/d' requirements/embed.txt > requirements/embed.tmp
	mv requirements/embed.tmp requirements/embed.txt
	$(call conda_environment,requirements/run.txt) > envs/base.yaml
	$(call conda_environment,requirements/embed.txt) > envs/embed.yaml

COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

# The same versions as in .venv, so that a result does not depend on how its jobs were deployed.
conda_environment = { \
	printf '%s\n' '\# Written by `make lock`.' 'channels: [conda-forge]' 'dependencies:'; \
	printf '  - %s\n' python=3.11 git pip pip:; \
	sed 's/.*/      - "&"/' $(1); }

# pip compiles nothing of an editable install, so under PYTHONDONTWRITEBYTECODE every job would do it anew.
bytecode: $(VENV)/pip.stamp
	@$(BIN)/python -m compileall -q -x /shipped/ workflow_scripts

# GitHub publishes its GraphQL schema on npm. Without it, the tests that execute queries skip.
github-schema: $(VENV)/pip.stamp
	@test -f $(VENV)/github-schema/node_modules/@octokit/graphql-schema/schema.json \
		|| npm install --silent --prefix $(VENV)/github-schema --ignore-scripts --no-audit --no-fund \
			@octokit/graphql-schema@16.0.0 \
		|| echo "Could not install GitHub's schema with npm; some tests will skip"

# The copy of Claude Code that tests run against a scripted API. Without it, they skip.
claude-code: $(VENV)/pip.stamp
	@test -f $(VENV)/claude-code/node_modules/@anthropic-ai/claude-code/package.json \
		|| npm install --silent --prefix $(VENV)/claude-code --ignore-scripts --no-audit --no-fund \
			@anthropic-ai/claude-code@2.1.358 \
		|| echo "Could not install Claude Code with npm; some tests will skip"

# The tools that have recipes, less ripgrep, and an old MCP SDK. The tests of any that fails to install skip.
TOOLS := $(VENV)/search-tools
search-tools: $(VENV)/pip.stamp
	@mkdir -p $(TOOLS)/bin
	@$(call python_tool,semble,'semble[mcp]==0.7.0' model2vec==0.10.0 'tokenizers<1')
	@$(call python_tool,codebase-index,'codebase-index[mcp]==2.1.2',tree-sitter-language-pack==0.13.0)
	@$(call python_tool,aider,aider-chat==0.86.2)
	@$(call python_tool,mcp,mcp==1.6.0 'pydantic<2.12')
	@test -e $(TOOLS)/bin/probe || ( cd $(TOOLS) \
		&& tar xzf "$$(npm pack --silent @probelabs/probe@0.6.0-rc325)" package/bin/binaries \
		&& tar xzf package/bin/binaries/*-$$(uname -m | sed s/arm64/aarch64/)-*$$(uname -s | tr A-Z a-z)*.tar.gz \
		&& mv probe-v*/probe bin/ && rm -r package probe-v* *.tgz ) \
		|| echo "Could not install probe with npm; some tests will skip"

# An environment of its own for $(1). $(3) replaces a dependency: later grammar packs download at run time.
python_tool = test -e $(TOOLS)/bin/$(1) || { $(BIN)/python -m venv --without-pip $(TOOLS)/$(1) \
	&& $(PIP) --python $(TOOLS)/$(1)/bin/python install --no-compile $(2) \
	$(if $(3),&& $(PIP) --python $(TOOLS)/$(1)/bin/python install --no-compile --no-warn-conflicts $(3)) \
	&& ln -s ../$(1)/bin/$(1) $(TOOLS)/bin/; } || echo "Could not install $(1); some tests will skip"

# With neither conda nor micromamba, the tests of `--sdm conda` skip.
conda: $(VENV)/pip.stamp
	@command -v conda >/dev/null || test -x $(VENV)/conda/condabin/conda || ! command -v micromamba >/dev/null \
		|| micromamba create --quiet --yes --prefix "$(CURDIR)/$(VENV)/conda" \
			--override-channels --channel conda-forge conda

# Debian's Python has no ensurepip until python3-venv is installed; a system pip can stand in for it.
$(VENV)/pip.stamp:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed; name one with make PYTHON=..."; exit 2; }
	@echo "Setting up $(VENV)"
	@$(PYTHON) -m venv --without-pip $(VENV)
	@$(BIN)/python -m ensurepip --default-pip >/dev/null 2>&1 \
		|| $(PYTHON) -m pip --quiet --python $(BIN)/python install pip \
		|| { echo "This Python has neither ensurepip nor pip; on Debian, install python3-venv"; exit 2; }
	@touch $@

$(VENV)/run.stamp: $(VENV)/pip.stamp requirements/run.txt pyproject.toml
	$(PIP) install --no-deps --requirement requirements/run.txt
	$(PIP) install --no-deps --editable .
	@touch $@

$(VENV)/dev.stamp: $(VENV)/run.stamp requirements/dev.txt
	$(PIP) install --no-deps --requirement requirements/dev.txt
	@touch $@

# With dependencies: the lock leaves out CUDA's libraries, which only some builds of PyTorch need.
$(VENV)/embed.stamp: $(VENV)/run.stamp requirements/embed.txt
	$(PIP) install --requirement requirements/embed.txt
	@touch $@
