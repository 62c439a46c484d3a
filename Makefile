PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/installed
NOTEBOOKS := $(wildcard notebooks/*.py)
CHAPTERS := $(NOTEBOOKS:notebooks/%.py=book/chapters/%.ipynb)
PACKAGE := $(shell find cue -type f -not -name '*.pyc')

.PHONY: book test pages lint bench tiny lab clean always
.DELETE_ON_ERROR:
ifeq ($(RERUN),1)  # some results are timings, and some chapters read those of earlier ones
.NOTPARALLEL:
endif

book: $(CHAPTERS) book/chapters/.manual  ## Run the notebooks whose inputs changed, and build the book. RERUN=1 recomputes stored results.
	$(BIN)/jupyter-book build book --config "$(CURDIR)/_config.yml" --toc "$(CURDIR)/_toc.yml" --path-output . --all -W --keep-going --quiet
	@echo "The book is at _build/html/index.html"

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

pages: book  ## Open every page in Chromium, if it is installed.
	$(BIN)/pytest -m browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python tests/benchmarks/run.py

tiny: $(NOTEBOOKS:notebooks/%.py=_build/tiny/%.ipynb)  ## Recompute every stored result at a tiny size, and store none.

lab: $(READY)
	$(BIN)/jupyter lab notebooks

clean:
	rm -rf _build book/chapters

book/chapters/%.ipynb: notebooks/%.py $(PACKAGE) $(wildcard data/runs/*.npz data/runs/*/*.npz data/results/*.npz) $(READY) $(if $(filter 1,$(RERUN)),always)
	$(BIN)/python -m cue.book.build $< $@ $(if $(filter 1,$(RERUN)),--rerun)

_build/tiny/%.ipynb: notebooks/%.py $(READY) always
	$(BIN)/python -m cue.book.build $< $@ --tiny

book/chapters/.manual: $(wildcard book/manual/*.md) $(PACKAGE) $(READY)
	$(BIN)/pytest --quiet -m manual
	mkdir -p $(@D) && touch $@

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[train,book,cluster,dev]'
	touch $@
