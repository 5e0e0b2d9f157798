# Builds the site: Rscript tools/site.R DESTINATION BOOTSTRAP, with the package installed.
# pkgdown reads only vignettes, so it runs on a copy in which the pages of docs/ are articles.

destination <- file.path(getwd(), commandArgs(TRUE)[[1]])
copy <- tempfile()
dir.create(file.path(copy, "vignettes", "manual"), recursive = TRUE)
parts <- c("DESCRIPTION", "LICENSE.md", "NAMESPACE", "man", "inst", "vignettes", "_pkgdown.yml")
stopifnot(file.copy(parts, copy, recursive = TRUE))

for (page in c("README.md", "NEWS.md", "CONTRIBUTING.md")) {
  link <- paste0("(", if (page == "NEWS.md") "../", "articles/manual/\\1.html")
  lines <- gsub("[(]docs/(\\w+)[.]md", link, readLines(page))
  lines <- gsub("(vignettes)", "(articles/index.html)", lines, fixed = TRUE)
  writeLines(lines, file.path(copy, page))
}
for (page in list.files("docs", "[.]md$")) {
  lines <- gsub("([(]\\w+)[.]md", "\\1.html", readLines(file.path("docs", page)))
  header <- c("---", sprintf("title: \"%s\"", sub("^# ", "", lines[[1]])), "---")
  writeLines(c(header, lines[-1]), file.path(copy, "vignettes", "manual", sub("md$", "Rmd", page)))
}

# The examples each fit a model, and R CMD check has run them.
template <- list(bootstrap = as.integer(commandArgs(TRUE)[[2]]))
pkgdown::build_site(
  copy,
  examples = FALSE, install = FALSE, new_process = FALSE, preview = FALSE,
  override = list(destination = destination, template = template)
)
