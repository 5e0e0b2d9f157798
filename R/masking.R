# Two of our verbs have the names of other packages' plain functions. In whichever order they are
# attached, ours is the one that is found, and it passes on what is not a fit of ours.

namesakes <- c(grf = "best_linear_projection", riskRegression = "ate")

.onAttach <- function(libname, pkgname) {
  unruled <- vapply(names(namesakes), function(name) is.null(conflictRules(name)), NA)
  the$ruled <- names(namesakes)[unruled]
  for (name in the$ruled) conflictRules(name, exclude = namesakes[[name]])
}

.onDetach <- function(libpath) {
  for (name in the$ruled) conflictRules(name, mask.ok = character())
}

# Whether the calling verb's `fit` is something for the function of that `package`.
is_for <- function(package, fit) {
  isNamespaceLoaded(package) && (missing(fit) || !inherits(fit, "mtcnnlstm"))
}

# Makes the user's `call` again, with the package's function. A `fit` is not computed twice.
pass_to <- function(package, fit, call, env) {
  call[[1]] <- rlang::call2("::", as.name(package), as.name(namesakes[[package]]))
  first <- match("", rlang::names2(call)[-1]) + 1
  if (!missing(fit) && !is.na(first)) call[[first]] <- rlang::call2("quote", fit)
  eval(call, env)
}
