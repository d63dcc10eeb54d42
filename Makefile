# Paths are relative, so that the directory's name may contain spaces.
PYTHON ?= python3
SYNC := VIRTUAL_ENV= UV_PROJECT_ENVIRONMENT=.venv .uv/bin/python -m uv sync --frozen --inexact --compile-bytecode --all-extras --python .uv/bin/python
# Set BIN to the bin directory of another environment, such as conda's, to skip the set-up.
BIN ?= .venv/bin
SETUP := $(if $(filter .venv/bin,$(BIN)),.venv/ready)
RUN := "$(BIN)/python" -m

.PHONY: book test refresh pdf seeds reruns benchmark

book: $(SETUP)
	$(RUN) memcap book

test: $(SETUP)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) pytest -n 2 --dist loadfile -rs --nbval --nbval-current-env --doctest-modules notebooks/*.ipynb tests src

refresh: $(SETUP)
	$(RUN) memcap refresh

pdf: $(SETUP)
	"$(BIN)/jupyter-book" build . --builder pdflatex --path-output _build/pdf -W -n --keep-going
	cp _build/pdf/_build/latex/memcap.pdf _build/memcap.pdf

seeds: $(SETUP)
	$(RUN) tests.support.robustness 1 2 3 4 5 threads

reruns: $(SETUP)
	$(RUN) tests.support.robustness reruns

benchmark: .venv/ready
	$(SYNC) --group benchmark
	cd benchmarks && for name in counting enumeration solver separation fitting theory interfaces tabular_interfaces; do ../.venv/bin/python $$name.py || exit 1; done

.venv/ready: pyproject.toml uv.lock | .uv/ready
	$(SYNC)
	touch $@

.uv/ready:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("memcap needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet "uv>=0.8,<0.15"
	touch $@
