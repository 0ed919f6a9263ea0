# Every target does its own set-up, in .venv. All it takes is Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint models serve-model record

demo: .venv/has-test
	@$(BIN)/triage-swarm demo

test: .venv/has-test
	$(BIN)/pytest

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

models: .venv/has-test
	$(BIN)/python scripts/fetch_models.py

serve-model: .venv/has-serve-model
	$(BIN)/python scripts/serve_model.py

# Against the endpoint in .env or the environment. It adds only what is missing.
record: .venv/has-test
	for name in $(notdir $(wildcard evals/cassettes/*)); do \
		$(BIN)/triage-swarm eval $$name --record || [ $$? = 1 ] || exit 2; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

# .venv/has-NAME marks that the extra NAME of pyproject.toml (or several, joined by commas) is installed.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
