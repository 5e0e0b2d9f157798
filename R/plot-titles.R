# Results in a journal's words. python/mtcnnlstm/plots/words.py has the same ones.

outcome_titles <- function(table) {
  arms <- if (has_pairs(table)) paste0(", ", pair_names(table))
  names <- worded(table$outcome, table)
  if (is.null(table[["estimand"]])) {
    return(paste0(names, arms))
  }
  contrasts <- c(difference = "difference in ", ratio = "ratio of ", slope = "slope of ", none = "")
  paste0(names, ": ", contrasts[table[["contrast"]] %||% "difference"], quantities(table), arms)
}

# Each row's estimand, with its horizon, its unit and its target.
quantities <- function(table) {
  words <- c(
    rmst = "RMST", any = "risk of any event", hazard_ratio = "cumulative hazards",
    time_lost = "time lost"
  )
  estimand <- table$estimand
  horizon <- rep_len(table[["horizon"]] %||% NA_real_, nrow(table))
  unit <- unit_of(table$outcome, table)
  when <- sprintf(" %s %g", ifelse(estimand %in% c("rmst", "time_lost"), "up to", "at"), horizon)
  when <- paste0(when, ifelse(is.na(unit), "", paste0(" ", unit)))
  ratio <- (table[["contrast"]] %||% "") == "ratio"
  measured <- !is.na(unit) & estimand %in% c("mean", "rate") & !ratio
  paste0(
    ifelse(estimand %in% names(words), words[estimand], estimand),
    ifelse(is.na(horizon), ifelse(measured, sprintf(" (%s)", unit), ""), when),
    whom(table[["target"]] %||% "all"),
    ifelse(table[["sample"]] %in% TRUE, ", in these rows", "")
  )
}

whom <- function(target) {
  words <- c(
    all = "", treated = " among the treated", control = " among the controls",
    overlap = " in the overlap population", compliers = " among compliers"
  )
  ifelse(target %in% names(words), words[target], paste(" among those who had", target))
}
