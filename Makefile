PYTHON ?= python3
# The extras to install. `make test EXTRAS=dev,all` also tests the photo model, which needs torch.
EXTRAS ?= dev
BIN := .venv/bin
comma := ,
READY := .venv/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: report notebooks test lint bench

report: $(READY)  ## Write the simulated sample's report into report/
	$(BIN)/nestfinder report data/simulated_reports.csv -o report

notebooks: $(READY)  ## Open the notebooks in JupyterLab
	$(BIN)/python -m pip install jupyterlab
	$(BIN)/jupyter lab notebooks

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)  ## Time every command beside the plain script
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$(EXTRAS)]"
	touch $@
