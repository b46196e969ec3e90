PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIPELINES := $(dir $(wildcard pipelines/*/pyproject.toml))
# Peers that are imported from a folder of their own, since transformers needs an older tokenizers.
SIDE_PEERS := tokenizers==1.0.1 gigatoken==0.10.0 awkward==2.16.0 awkward-cpp==60

# The user's text reaches the demo as it was typed: neither make nor a shell reads it.
export NLPEXT_DEMO_TEXT := $(value TEXT)
unexport TEXT

.PHONY: demo test test-quick test-bounds smoke lint docs bench install

demo: install
	@"$(BIN)/python" -m spacy project run demo

# A file's tests share the models that they train, so each file goes to one worker.
PYTEST := "$(BIN)/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test: lint
	$(PYTEST) $(PYTEST_ARGS)

test-quick: install
	$(PYTEST) -m "not slow" $(PYTEST_ARGS)

smoke: install
	"$(BIN)/python" -m scripts.smoke

# Checked kernels are cached apart, since Numba's cache does not tell them from unchecked ones.
test-bounds: install
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(abspath $(VENV))/checked" $(PYTEST) $(PYTEST_ARGS)

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# A warning, such as a broken link, is an error. The site opens at build/docs/README.html.
docs: install
	"$(BIN)/python" -m sphinx --quiet --fail-on-warning --conf-dir docs . build/docs

bench: $(VENV)/.peers
	NLPEXT_PEERS="$(abspath $(VENV))/peers" "$(BIN)/python" -m benchmarks $(ONLY)

install: $(VENV)/.installed

$(VENV)/.installed: requirements.txt setup.cfg $(addsuffix pyproject.toml,$(PIPELINES))
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet --requirement requirements.txt
	"$(BIN)/python" -m pip install --quiet --no-deps --editable .
	"$(BIN)/python" -m pip install --quiet --no-deps $(addprefix --editable ./,$(PIPELINES))
	touch "$@"

$(VENV)/.peers: $(VENV)/.installed requirements-peers.txt
	"$(BIN)/python" -m pip install --quiet --constraint requirements.txt --requirement requirements-peers.txt
	"$(BIN)/python" -m pip install --quiet --no-deps joeynmt==2.3.0
	"$(BIN)/python" -m pip install --quiet --no-deps --upgrade --target "$(VENV)/peers" $(SIDE_PEERS)
	touch "$@"
