# Many fits on the user's `future::plan()`. python/mtcnnlstm/core/workers.py is the other side.

# The core's `client`, or NULL if the plan is sequential.
future_client <- function(simulate = NULL) {
  if (isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")) {
    rlang::check_installed("future", "to stop workers after an interrupt.", version = "1.49.0")
    core_object("Futures", function(task, numbers, done) {
      run_futures(task, unlist(numbers), done, simulate)
    })
  }
}

# Keeps the workers busy, and hands over each result as it arrives, so that an interrupt loses
# little. future replaces a dead worker, but leaves it to its caller to run the task again.
run_futures <- function(task, waiting, done, simulate, attempts = 3) {
  running <- list()
  lost <- integer()
  on.exit(lapply(running, future::cancel))
  while (length(waiting) + length(running) > 0) {
    if (length(waiting) > 0 && length(running) < future::nbrOfWorkers()) {
      number <- waiting[[1]]
      waiting <- waiting[-1]
      running[[as.character(number)]] <- launch_task(task, number, simulate)
      next
    }
    ready <- Position(is_settled, running)
    if (is.na(ready)) {
      Sys.sleep(0.05)
      next
    }
    number <- as.integer(names(running)[[ready]])
    result <- tryCatch(future::value(running[[ready]]), FutureError = identity)
    running[[ready]] <- NULL
    if (is.raw(result)) {
      done(number, result)
    } else if (sum(lost == number) + 1 < attempts) {
      lost <- c(lost, number)
      waiting <- c(number, waiting)
    } else {
      stop(result)
    }
  }
}

is_settled <- function(job) {
  tryCatch(future::resolved(job), FutureError = function(error) TRUE)
}

launch_task <- function(task, number, simulate) {
  python <- reticulate::py_exe()
  # Tasks seed themselves, so future has no stream to supply or to check.
  future::future(run_task(task, number, simulate, python), seed = NULL)
}

# A worker knows nothing of use_python(). One on another machine may have to find its own.
run_task <- function(task, number, simulate, python) {
  if (!reticulate::py_available() && file.exists(python)) {
    Sys.setenv(RETICULATE_PYTHON = python)
  }
  attach_functions(simulate)
  call_core("run_pickled", task, number)
}

# Lets the core call what is written in R. An error travels as a value, to keep its message.
attach_functions <- function(simulate = NULL, call = caller_env()) {
  functions <- list(grf = fit_grf, bart = fit_bart)
  if (!is.null(simulate)) {
    functions$simulate <- function(given) core_simulation(simulate(given$n, seed = given$seed))
  }
  callbacks <- lapply(functions, function(fun) {
    function(given) {
      given <- from_python(given)
      tryCatch(
        list(value = to_python(seeded(given$seed, fun(given)), NULL)),
        error = function(error) list(error = conditionMessage(error))
      )
    }
  })
  call_core("attach", callbacks, .call = call)
}

# The generator is named, since a worker's may differ from the user's.
seeded <- function(seed, code) {
  saved <- globalenv()$.Random.seed
  on.exit(if (is.null(saved)) {
    rm(".Random.seed", envir = globalenv())
  } else {
    assign(".Random.seed", saved, globalenv()) # nolint: object_name_linter.
  })
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  code
}
