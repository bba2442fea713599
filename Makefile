# Each target sets up all that it needs in .venv, from nothing but Python.
# .python-version names the newest Python for which onnxruntime has a build.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt -e

# Tests start talkover hundreds of times, and should not compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-real-bots test-rest lint setup

demo: .venv/core
	$(BIN)/talkover demo

test: .venv/dev
ifdef ARGS
	$(BIN)/pytest $(ARGS)
else
	OPENBLAS_NUM_THREADS=1 $(MAKE) --no-print-directory --jobs 2 test-real-bots test-rest
endif

test-real-bots:
	$(BIN)/pytest -q -m real_bot

# Calls to real bots mostly wait, so the other tests take the time that they leave.
test-rest:
	nice -n 19 $(BIN)/pytest -q -n 7 --dist worksteal -m 'not real_bot'

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/dev

$(BIN)/uv:
	$(if $(shell command -v $(PYTHON)),,$(error $(PYTHON) was not found. Install it, or set PYTHON))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/core: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) '.[dev,cluster,kokoro,livekit,livekit-agent,moshi,nova,pipecat-example,sip,traces,transcribe,webrtc]'
	@touch $@ .venv/core
