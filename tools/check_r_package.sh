#!/bin/sh
# Build and check the R package in a temporary folder. Any error or warning fails.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# The check must use the core that the R package ships, and no network. R looks for dependency
# cycles in its repositories, so it is given an empty one.
unset PYTHONPATH
mkdir -p repository/src/contrib
: > repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$folder/repository'))" > profile.R
export R_PROFILE_USER="$folder/profile.R" NOT_CRAN=true MTCNNLSTM_PROGRAM_CACHE="$folder/programs"
export _R_CHECK_CRAN_INCOMING_=false _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_TESTS_NLINES_=0

R CMD build "$root"
R CMD check --no-manual mtcnnlstm_*.tar.gz
grep -h '^\[ FAIL' mtcnnlstm.Rcheck/tests/*.Rout 2>/dev/null | tail -n 1
if grep -E '^Status:.*(ERROR|WARNING)' mtcnnlstm.Rcheck/00check.log; then
  exit 1
fi
