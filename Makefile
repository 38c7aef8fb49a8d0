PYTHON ?= python3
PYTHON_3_13 ?= python3.13
PYTHON_3_14 ?= python3.14
SEEDS ?= 1 2 3
BIN := .venv/bin
READY := .venv/installed
DEV_READY := .venv/installed-dev
# Not in the requirements files, because its own requirements differ from one build to the next.
TORCH := torch==2.13.0
COLAB := .cache/colab
NEWEST := .cache/newest
# Away from the pins, each chapter must reach its end. A broken claim or a deprecation only shows.
UNPINNED := --nbval-lax -W default::DeprecationWarning -W default::PendingDeprecationWarning \
	-W default::FutureWarning
COMPILE := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 \
	--no-annotate --no-header --quiet

.PHONY: book test lab edit run lint data deep browser-test reference-test wheel-test colab-test \
	newest-test release-check bench reference replicate pins

book: $(READY)  ## Build the site, the PDF, the EPUB and the slides from the stored outputs
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BIN)/jupyter-book build . --warningiserror --keep-going --quiet
	@echo "Open _build/html/index.html in a browser."

test: $(READY)  ## Run the tests, and every chapter against its stored outputs
	$(BIN)/pytest $(TEST_OPTIONS)

lab: $(READY)  ## Open your own copies of the chapters; for a fresh one, add REFRESH=3
	$(BIN)/fraudbook lab $(if $(REFRESH),--refresh $(REFRESH))

edit: $(READY)  ## For contributors: open the chapters' paired sources in JupyterLab
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

run: $(READY)  ## Execute the chapters and store their outputs; for one, add CHAPTER=03
	$(BIN)/python -m tools.run_chapters $(CHAPTER)

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

data: $(READY)  ## Get the ULB data; from a file of your own, add FROM=creditcard.csv
	$(BIN)/fraudbook data $(if $(FROM),--from "$(FROM)")

deep: $(READY)  ## Install PyTorch for chapter 26; to choose its build, add INDEX=address
	$(BIN)/python -m pip install --quiet -r requirements.txt $(TORCH) $(if $(INDEX),--extra-index-url "$(INDEX)")

browser-test: $(DEV_READY)  ## Drive the built site, the slides and JupyterLab; read the PDF
	$(BIN)/pytest tests/built/test_*.py -m browser $(TEST_OPTIONS)

reference-test: $(READY)  ## Compare with the Handbook's published figures
	$(BIN)/pytest tests -m reference $(TEST_OPTIONS)

wheel-test: $(DEV_READY)  ## Install a wheel elsewhere, and run the 90-minute workshop from it
	$(BIN)/pytest tests -m "install and not release" $(TEST_OPTIONS)

# Jupyter Book 1 needs an older markdown-it-py than Colab's, and only the book extra brings it.
colab-test:  ## Install beside Colab's versions, see that none is replaced, and test there
	$(PYTHON_3_13) -m venv --clear $(COLAB)
	$(COLAB)/bin/pip install --quiet -r tools/colab.txt
	$(COLAB)/bin/pip freeze --exclude markdown-it-py > $(COLAB)/before.txt
	$(COLAB)/bin/pip install --quiet -e ".[book,dask,test$(EXTRAS)]"
	$(COLAB)/bin/pip freeze --exclude-editable > $(COLAB)/after.txt
	@if grep -vxFf $(COLAB)/after.txt $(COLAB)/before.txt; then echo "These were replaced."; exit 1; fi
	$(COLAB)/bin/fraudbook check
	$(COLAB)/bin/pytest $(UNPINNED) $(TEST_OPTIONS) $(TESTS)

# imbalanced-learn's bounds hold scikit-learn back, so check what resolves, then go past them.
newest-test:  ## Test on Python 3.14 with the newest releases
	$(PYTHON_3_14) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/pip install --quiet -e ".[dask,test$(EXTRAS)]"
	$(NEWEST)/bin/fraudbook check
	$(NEWEST)/bin/pip install --quiet --upgrade --no-deps scikit-learn
	$(NEWEST)/bin/pytest $(UNPINNED) $(TEST_OPTIONS) $(TESTS)

release-check: $(DEV_READY)  ## Test both stacks, install from git, and run every learner notebook
	$(MAKE) colab-test newest-test EXTRAS=,deep TEST_OPTIONS=--no-skips
	$(BIN)/pytest tests -m release --no-skips

bench: $(DEV_READY)  ## Measure speed and memory, on an otherwise idle machine
	$(BIN)/python -m benchmarks speed

reference: $(DEV_READY)  ## Repeat the published experiments, and the findings, at full size
	$(BIN)/python -m benchmarks reference

replicate: $(READY)  ## Run the chapters with other seeds, as in SEEDS="4 5"
	$(BIN)/python -m benchmarks.replication $(CHAPTER) --seeds $(SEEDS) $(if $(RESUME),--resume)

pins: $(DEV_READY)  ## Write both requirements files; to move the pins, add UPGRADE=1
	grep -h == requirements.txt requirements-dev.txt > .venv/all-pins.txt
	$(COMPILE) --extra book --extra dask --extra test --extra dev $(if $(UPGRADE),--upgrade) -o .venv/all-pins.txt
	$(COMPILE) --extra book --extra dask --extra test -c .venv/all-pins.txt -o .venv/pins.txt
	printf '# Generated from pyproject.toml by `make pins`.\n-e .\n' \
		| cat - .venv/pins.txt > requirements.txt
	printf '# Generated from pyproject.toml by `make pins`.\n-r requirements.txt\n' \
		> requirements-dev.txt
	grep -vxFf .venv/pins.txt .venv/all-pins.txt >> requirements-dev.txt

$(READY): requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Fraudbook needs Python 3.11 or later. Try: make PYTHON=python3.13")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@# Fraudbook 0.1.0 installed xgboost-cpu, whose files are also xgboost's.
	@if $(BIN)/pip show --quiet xgboost-cpu 2>/dev/null; then \
		$(BIN)/pip uninstall --quiet --yes xgboost-cpu xgboost; fi
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

$(DEV_READY): requirements-dev.txt $(READY)
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
