#!/bin/sh
# Install the last commit in each of the ways that users do, and run the main job from each, outside
# the checkout. Only the Python that reticulate manages downloads its dependencies, of about 1 GB.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
unset PYTHONPATH
git clone --quiet "$root" source

cat > job.py <<'END'
import sys
from pathlib import Path

import mtcnnlstm

assert Path(mtcnnlstm.__file__).resolve().is_relative_to(Path(sys.argv[1]).resolve())
study = mtcnnlstm.simulate_copula_paper(500, seed=1)
fit = mtcnnlstm.fit_mtcnnlstm(
    study.data, study.outcomes, "z", study.covariates, seed=1, progress=False
)
fit.save("fit.mtcnnlstm")
effects = mtcnnlstm.load("fit.mtcnnlstm").ate()
assert ((effects.estimate - list(study.ate.values())).abs() < 4 * effects.std_error).all()
assert fit.cate(study.data).notna().all(axis=None)
fit.write_report("report.html")
print(*effects.estimate.round(3))
END

cat > job.R <<'END'
installed <- normalizePath(commandArgs(TRUE)[[1]])
numpy <- c(started = "numpy<2.6", unsuited = "numpy>=2.6")[commandArgs(TRUE)[2]]
if (!is.na(numpy)) {
  reticulate::py_require(unname(numpy), python_version = "3.14")
  invisible(reticulate::import("numpy"))
}
library(mtcnnlstm, lib.loc = installed)
colon <- subset(survival::colon, etype == 2 & rx != "Lev")
fit <- fit_mtcnnlstm(Surv(time, status) ~ age + sex + nodes, colon, "rx",
  horizon = 1826, seed = 1, progress = FALSE
)
effect <- ate(fit)
stopifnot(
  startsWith(normalizePath(reticulate::import("mtcnnlstm")$`__file__`), installed),
  # The Kaplan-Meier difference in days of restricted mean survival.
  abs(effect$estimate - 111.4) < effect$std.error,
  !anyNA(cate(fit, colon))
)
invisible(write_report(fit, "report.html"))
cat(round(effect$estimate, 1), "\n")
END

quietly() {
  "$@" > log 2>&1 || { cat log; exit 1; }
}

python_job() {
  quietly python -m pip install --no-deps --target "$folder/$1" "$2"
  printf '%s: ' "$1"
  PYTHONPATH="$folder/$1" python job.py "$folder/$1"
}

r_job() {
  printf '%s: ' "$1"
  Rscript job.R "$folder/$1"
}

quietly python -m build --outdir dist source
python_job wheel dist/mtcnnlstm-*.whl
python_job pip-git "git+file://$folder/source"

mkdir r-tarball r-git
quietly R CMD build source
quietly R CMD INSTALL --library=r-tarball mtcnnlstm_*.tar.gz
r_job r-tarball
quietly Rscript -e 'remotes::install_git(commandArgs(TRUE), lib = "r-git", dependencies = FALSE)' \
  "file://$folder/source"
r_job r-git

# As for most R users, reticulate builds its own Python: on loading the package, and after other
# code has started one. uv gets an installed interpreter by this script, since UV_PYTHON_PREFERENCE
# sends reticulate into an endless search.
cat > system-uv <<'END'
#!/bin/sh
for word; do
  shift
  [ "$word" = only-managed ] && word=only-system
  set -- "$@" "$word"
done
exec uv "$@"
END
chmod +x system-uv
unset RETICULATE_PYTHON
export RETICULATE_USE_MANAGED_VENV=yes RETICULATE_UV="$folder/system-uv" UV_PYTHON_DOWNLOADS=never
export UV_CACHE_DIR="$folder/uv" UV_LINK_MODE=symlink
for order in first started; do
  printf 'managed, %s: ' "$order"
  quietly Rscript job.R "$folder/r-tarball" "$order"
  tail -n 1 log
done
printf 'managed, unsuited: '
Rscript job.R "$folder/r-tarball" unsuited 2>&1 | grep -o "Restart R"
echo "Every install ran the main job."
