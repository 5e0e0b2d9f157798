# Every target first sets up R and Python in MTCNNLSTM_ENV, which needs only Python and make.
# It lies outside the checkout, since R CMD build would walk through it.
MTCNNLSTM_ENV ?= $(HOME)/.cache/mtcnnlstm/env
PYTHON ?= python3
BOOTSTRAP ?= 5

# A variable rather than an export, so that the set-up runs on the system's Python.
ACTIVATE = export PATH="$(MTCNNLSTM_ENV)/bin:$$PATH" PYTHONPATH="$(CURDIR)/python" \
	RETICULATE_PYTHON="$(MTCNNLSTM_ENV)/bin/python" LANG=C.UTF-8 TZ="$${TZ:-UTC}";

# A benchmark part stops with status 3 when its time is up, and resumes when run again.
finish = $(ACTIVATE) until python -m benchmarks.$(1); do [ $$? -eq 3 ] || exit 1; done

# Run a command with the R package, and the core that it ships, in a temporary library.
installed = $(ACTIVATE) unset PYTHONPATH; library=$$(mktemp -d); trap 'rm -rf "$$library"' EXIT; \
	R CMD INSTALL --library="$$library" . > "$$library/log" 2>&1 \
	|| { cat "$$library/log"; exit 1; }; R_LIBS="$$library" $(1)

.PHONY: help env demo test test-python test-r check-installs lint bench bench-more bench-quick vignettes document site
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' Makefile

env: ## Create the environment, or bring it up to date
	@$(PYTHON) tools/environment.py "$(MTCNNLSTM_ENV)"

demo: env ## Fit the colon cancer trial from R, print the effects and write a plot
	@$(call installed,Rscript tools/demo.R)

test: test-python test-r ## Run every test

test-python: env ## Run pytest
	@$(ACTIVATE) python -m pytest

test-r: env ## Run R CMD check, and testthat with it
	@$(ACTIVATE) sh tools/check_r_package.sh

check-installs: env ## Run a fit from a wheel, an R tarball, git, and reticulate's own Python
	@$(ACTIVATE) sh tools/check_installs.sh

lint: env ## Run ruff, import-linter, mypy and lintr
	@$(ACTIVATE) ruff check .
	@$(ACTIVATE) ruff format --check .
	@$(ACTIVATE) lint-imports --no-cache
	@$(ACTIVATE) mypy python benchmarks
	@$(ACTIVATE) Rscript tools/lint.R

bench: env ## Run us beside the peers, resuming, and write the tables in docs/benchmarks.md
	@$(ACTIVATE) python -m benchmarks.speed
	@$(call finish,peers --held-back)
	@$(call finish,accuracy --held-back)
	@$(call finish,coverage --held-back)
	@$(call finish,ordinary --held-back)
	@$(call finish,competitions)
	@$(call finish,real_studies)
	@$(ACTIVATE) python -m benchmarks.report

bench-more: env ## Measure the tables of the other pages in docs/, resuming
	@$(call finish,ablation)
	@$(call finish,inference)
	@$(call finish,individual)
	@$(call finish,treatments)
	@$(ACTIVATE) python -m benchmarks.treatments.real
	@$(ACTIVATE) python -m benchmarks.treatments.speed
	@$(call finish,imputation)
	@$(call finish,events)
	@$(ACTIVATE) python -m benchmarks.events.speed
	@$(call finish,papers.simulation)
	@$(call finish,papers.compas)
	@$(ACTIVATE) python -m benchmarks.papers.speed
	@$(ACTIVATE) python -m benchmarks.serving
	@$(ACTIVATE) python -m benchmarks.scale
	@$(ACTIVATE) python -m benchmarks.timings

bench-quick: env ## Print a short benchmark, without the held-back designs
	@$(ACTIVATE) python -m benchmarks.speed --scenarios small
	@$(call finish,accuracy --draws 1 --sizes 747 2000 4802)
	@$(call finish,coverage --draws 20 --designs confounded censored)

vignettes: env ## Run the vignettes' code and store their output
	@$(call installed,Rscript vignettes/precompute.R)

document: env ## Write NAMESPACE and man/ from the roxygen comments
	@$(ACTIVATE) Rscript -e 'roxygen2::roxygenise()'

site: env ## Build the manual and both languages' references in site/
	@$(call installed,Rscript tools/site.R site $(BOOTSTRAP))
	@$(ACTIVATE) python -m pdoc --docformat numpy --no-show-source --output-directory site/python \
		mtcnnlstm mtcnnlstm.losses mtcnnlstm.metrics mtcnnlstm.storage.saving
