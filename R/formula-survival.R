# Times on the left of a formula: `Surv()`, a column that holds its result, or `recurrent()`.

censored_outcome <- function(given, type, term, data, call) {
  parts <- given[intersect(c("time", "time2", "event"), names(given))]
  check_right_censored(length(parts) > 1, type %||% "right", call)
  status <- parts[length(parts)]
  time <- term(parts[[length(parts) - 1]])
  entry <- if (length(parts) == 3) term(parts[[1]])
  check_same_units(list(time, entry), call)
  event <- term(status[[1]])
  written <- if (is.name(event$expr)) event$expr else status[[1]]
  codes <- suppressWarnings(term_value(event, data, call))
  if (identical(type, "mstate") && !is.factor(codes)) {
    event <- term(rlang::call2("factor", written))
    codes <- factor(codes)
  }
  if (has_causes(codes, event$name, call)) {
    return(survival_outcome(time, event, entry, censored = levels(codes)[[1]]))
  }
  # survival::Surv() reads 1 and 2 as censored and event.
  numbered <- is.numeric(codes) && all(codes %in% c(1, 2, NA)) && 2 %in% codes
  column <- unconverted(written)
  if (is.name(column)) {
    check_status(as.character(column), time$name, data, if (numbered) 1:2 else 0:1, call)
  }
  if (numbered) {
    event <- term(rlang::call2("==", written, 2))
  }
  survival_outcome(time, event, entry, settled = numbered || all(codes %in% c(0, 1, NA)))
}

# Where it is `settled` that 1 is the event, the core does not judge the column by its name.
survival_outcome <- function(time, event, entry, settled = FALSE, censored = NULL) {
  object <- core_object("Survival", time$name, event$name)
  object$arguments$event_value <- if (settled) 1
  object$arguments$entry <- entry$name
  object$arguments$censored <- censored
  list(terms = c(list(time, event), if (!is.null(entry)) list(entry)), object = object)
}

# As in survival::Surv(), a factor's first level is censoring. Two levels could be in either order,
# so the first must then say so.
has_causes <- function(codes, name, call) {
  if (!is.factor(codes) || is_binary(levels(codes)) && !starts_censored(codes, call)) {
    return(FALSE)
  }
  unused <- setdiff(levels(codes)[-1], codes)
  if (length(unused) > 0) {
    abort_input(
      sprintf("Column '%s' has the cause '%s' in 0 rows.", name, unused[[1]]),
      "Check its coding, or drop that level with `droplevels()`.", call
    )
  }
  TRUE
}

starts_censored <- function(codes, call) {
  call_core("reads_as_censoring", levels(codes)[[1]], .call = call)
}

recurrent_outcome <- function(given, term, call) {
  if (!all(c("stop", "event", "id") %in% names(given))) {
    abort_input(
      "Recurrent events need their `start`, `stop`, `event` and `id`.",
      "For example, `recurrent(start, stop, admitted, id = patient, terminal = died)`.", call
    )
  }
  terms <- lapply(given[union("event", names(given))], term)
  check_same_units(terms[c("start", "stop")], call)
  # The first term names the outcome, and has the units of its horizon.
  terms$event$units <- terms$stop$units
  list(terms = unname(terms), object = core_object("Recurrent", !!!lapply(terms, `[[`, "name")))
}

check_same_units <- function(times, call) {
  if (length(unique(term_field(times, "units"))) > 1) {
    problem <- sprintf("The times %s have different units.", quoted(term_field(times, "name")))
    abort_input(problem, "Give them the same ones with `units<-`.", call)
  }
}

check_right_censored <- function(has_status, type, call) {
  if (!has_status || !isTRUE(type %in% c("right", "counting", "mstate", "mright", "mcounting"))) {
    abort_input(
      "Only right-censored times are supported, as `Surv(time, status)`.",
      "For delayed entry write `Surv(entry, time, status)`.", call
    )
  }
}

# A change of type does not say which value is the event, as `status == 0` and `1 - status` do.
unconverted <- function(expr) {
  conversions <- c(
    "(", "I", "c", "as.numeric", "as.double", "as.integer", "as.logical", "as.vector", "unclass",
    "zap_labels"
  )
  if (rlang::is_call(expr, conversions, n = 1)) unconverted(expr[[2]]) else expr
}

# Refuses a status whose name or value labels put its `codes`, censored and then event, in doubt.
check_status <- function(name, time, data, codes, call) {
  labels <- attr(data[[name]], "labels", exact = TRUE)
  labels <- labels[labels %in% codes]
  says_event <- vapply(names(labels), function(label) {
    call_core("reads_as_event", label, .call = call) %||% NA
  }, NA)
  agrees <- says_event == (labels == codes[[2]])
  # Files use 1 and 2 in both orders, so their labels must confirm the usual one.
  unconfirmed <- codes[[1]] == 1 && length(labels) > 0 && all(is.na(agrees))
  doubt <- if (any(!agrees, na.rm = TRUE) || unconfirmed) {
    sprintf("is labelled %s", paste0(labels, " = '", names(labels), "'", collapse = " and "))
  } else if (call_core("reads_as_censoring", name, .call = call)) {
    "is named as if it marked the censored rows"
  }
  if (!is.null(doubt)) {
    values <- plain_column(data[[name]])
    choices <- if (is.numeric(values)) codes else sort(unique(as.vector(values)))
    tests <- vapply(utils::head(choices, 2), function(code) {
      deparse1(call("==", as.name(name), code), control = NULL)
    }, "")
    abort_input(
      sprintf("The status '%s' %s, so it is not clear which value is the event.", name, doubt),
      paste0("Name the event: ", paste0("`Surv(", time, ", ", tests, ")`", collapse = " or "), "."),
      call
    )
  }
}

is_surv_column <- function(expr, data) {
  is.name(expr) && inherits(data[[as.character(expr)]], "Surv")
}

surv_column_outcome <- function(name, data, call) {
  check_columns(data, name, call)
  check_right_censored(TRUE, attr(data[[name]], "type"), call)
  parts <- unclass(data[[name]])
  # The columns that it was made from are part of the outcome, and so never covariates.
  originals <- vapply(as.list(data), function(values) {
    any(apply(parts, 2, function(part) is_recoding(values, part)))
  }, NA)
  part <- function(column, label) {
    list(
      name = label, expr = bquote(unclass(.(as.name(name)))[, .(column)]), columns = label,
      sources = c(name, names(data)[originals]), functions = baseenv()
    )
  }
  late <- "start" %in% colnames(parts)
  time <- part(if (late) "stop" else "time", name)
  entry <- if (late) part("start", paste(name, "entry"))
  status <- part("status", paste(name, "status"))
  states <- attr(data[[name]], "states")
  if (is.null(states)) {
    return(survival_outcome(time, status, entry, settled = TRUE))
  }
  censored <- attr(data[[name]], "inputAttributes")$event$levels[1] %||% "(censored)"
  labels <- c(censored, states)
  status$expr <- bquote(factor(.(status$expr), .(seq_along(labels) - 1), .(labels)))
  survival_outcome(time, status, entry, censored = censored)
}

# Whether a column holds `part` in other units or under other codes.
is_recoding <- function(values, part) {
  if (!is.atomic(values) || !is.null(dim(values))) {
    return(FALSE)
  }
  values <- plain_column(values)
  values <- if (is.character(values)) match(values, unique(values)) else quietly(as.double(values))
  isTRUE(abs(quietly(stats::cor(values, part, use = "complete.obs")) %||% 0) > 1 - 1e-10)
}
