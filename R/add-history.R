#' Add records with a row per reading to a table with a row per person
#'
#' People without records get missing readings. A warning says when records were averaged, or left
#' out because their person is not in `data`.
#'
#' @param data,records Data frames with a row per person, and with a row per reading.
#' @param id The name of the column that identifies the person in both.
#' @param time,value The names of the columns of `records` that say when (a number, duration or
#'   date) and what was read. Several values give a history each.
#' @param ... Must be empty, so that later arguments are named in full.
#' @param name The name of each new column.
#' @param index_time When treatment began: one value, or the name of a column of `data`. Times are
#'   then counted from it, in days if they are dates.
#' @param late What to do with readings after `index_time`: `"error"` or `"drop"`.
#' @param max_times If there are more distinct times, they are binned to this many, evenly spaced.
#' @param like For new people, a fit with this history, whose times are used again. Give
#'   `index_time` as you did for the fit.
#' @return `data` with a matrix column for [trajectory()], whose columns are named by their times.
#'   If `like` was fitted to ordinary columns, those are added instead.
#' @examples
#' people <- data.frame(id = 1:2, start = c(10, 20))
#' visits <- data.frame(id = c(1, 1, 2), day = c(3, 9, 19), sbp = c(120, 130, 140))
#' add_history(people, visits, "id", "day", "sbp", index_time = "start")
#' @export
add_history <- function(data, records, id, time, value, ..., name = value, index_time = NULL,
                        late = "error", max_times = 96, like = NULL) {
  check_no_dots(...)
  check_data(data)
  check_data(records, "records")
  check_string(id, "id", "the name of a column")
  check_string(time, "time", "the name of a column")
  if (!is.character(quietly(value)) || length(value) == 0) {
    abort_input("`value` must be the names of columns, in quotes.")
  }
  if (!is.character(name) || length(name) != length(value) || anyNA(name)) {
    abort_input("`name` must be a name for each new column, in quotes.")
  }
  call <- rlang::current_env()
  for (i in seq_along(value)) {
    data <- with_history(
      data, records, id, time, value[[i]], name[[i]], index_time, late, max_times, like, call
    )
  }
  data
}

with_history <- function(data, records, id, time, value, name, index_time, late, max_times, like,
                         call) {
  if (name %in% names(data)) {
    problem <- sprintf("The data already has a column '%s'.", name)
    abort_input(problem, "Give another `name`.", call)
  }
  people <- keyed_columns(data, id, if (rlang::is_string(index_time)) index_time, call)
  wide <- call_core(
    "add_history", people, keyed_columns(records, id, c(time, value), call), id, time, value,
    name = name, index_time = core_moment(index_time, call), late = late, max_times = max_times,
    like = like, .keep = TRUE, .call = call
  )
  history <- wide[[2]]
  columns <- unlist(history$columns)
  readings <- wide[[1]][columns]
  if (inherits(data, "data.table")) {
    data <- as.data.frame(data) # A data.table has no matrix columns.
  }
  if (is.null(like)) {
    times <- unlist(history$times)
    labels <- time_labels(if (history$dated) .Date(times) else times)
  } else if (all(startsWith(columns, paste0(name, ".")))) {
    labels <- substring(columns, nchar(name) + 2)
  } else {
    data[columns] <- readings
    return(data)
  }
  data[[name]] <- matrix(unlist(readings, use.names = FALSE), ncol = length(labels))
  colnames(data[[name]]) <- labels
  data
}

keyed_columns <- function(data, id, others, call) {
  check_columns(data, c(id, others), call)
  columns <- as.list(data)[unique(c(id, others))]
  if (inherits(columns[[id]], "integer64")) {
    columns[[id]] <- as.character(columns[[id]]) # As doubles, long identifiers would collide.
  }
  list2DF(columns, nrow = nrow(data))
}
