# Lint every R file in the repository, and fail on any finding.
# The package is loaded so that lintr sees the functions that its files share.
pkgload::load_all(quiet = TRUE)
lints <- lintr::lint_dir()
print(lints)
quit(status = as.integer(length(lints) > 0))
