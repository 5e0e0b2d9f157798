#' Flip some treatment labels, and estimate again
#'
#' Shows how the estimates move when a share of the treatment labels is flipped at random. A higher
#' rate flips the same rows, and more.
#'
#' @inheritSection run_study Many fits
#' @inheritParams run_study
#' @inheritParams compare_estimators
#' @param formula Outcomes on the left, covariates on the right. Or a simulation, as from
#'   [simulate_copula_paper()], without `data` and `treatment`.
#' @param weights,cluster Names of columns that hold sampling weights, and the groups within which
#'   rows are dependent.
#' @param rates The shares to flip, below one half.
#' @param kind `"misclassified"` keeps the outcomes, so the flipped labels are wrong. `"published"`
#'   follows the copula paper and draws the flipped rows' outcomes again for their new arm, so no
#'   label is wrong; for data of your own, they are drawn from a fit of the default model. Or both.
#' @param draws How many times to choose the rows to flip.
#' @param type `"effects"` shows the average effects with their intervals. `"individual"` shows the
#'   mean predicted effect with one standard deviation.
#' @return The table of [compare_estimators()] for each `kind`, `rate` and `draw`, and for a
#'   simulation the `truth`. The intervals take the labels as given.
#' @examples
#' study <- simulate_copula_paper(300, seed = 1)
#' table <- perturbation_analysis(study,
#'   kind = c("misclassified", "published"), methods = "ipw", seed = 1
#' )
#' autoplot(table)
#' @export
perturbation_analysis <- function(formula, data, treatment, ..., rates = c(0, 0.05, 0.1, 0.15),
                                  kind = "misclassified", draws = 1, methods = "default",
                                  scale = "response", level = 0.95, horizon = NULL, treated = NULL,
                                  weights = NULL, cluster = NULL, seed = NULL,
                                  control = mtcnnlstm_control(), folder = NULL, progress = TRUE) {
  check_no_dots(...)
  check_peers(methods)
  roles <- list(weights = weights, cluster = cluster)
  if (!missing(formula) && is.list(formula) && !is.data.frame(formula)) {
    if (!missing(data) || !missing(treatment) || !is.null(horizon)) {
      abort_input("A simulation has its own `data`, `treatment` and `horizon`. Leave them out.")
    }
    study <- list(core_simulation(formula))
  } else {
    design <- methods_design(formula, data, treatment, horizon, roles, methods)
    study <- list(design$frame, design$outcomes, treatment, design$covariates)
    treated <- labelled_code(data[[treatment]], treated)
  }
  attach_functions()
  table <- call_core(
    "perturbation_analysis", !!!study, !!!roles,
    rates = rates, kind = kind, draws = draws, methods = methods, scale = scale, level = level,
    treated = treated, seed = resumable_seed(seed, folder), control = core_control(control),
    client = future_client(), folder = folder, progress = progress_callback(progress, "Perturbing")
  )
  as_result(table, "perturbation")
}

#' @rdname perturbation_analysis
#' @export
autoplot.mtcnnlstm_perturbation <- function(object, type = "effects", ...) {
  check_no_dots(...)
  check_choice(type, "type", c("effects", "individual"))
  table <- with_panels(object)
  if (type == "individual") {
    table$estimate <- table$cate.mean
    table$conf.low <- table$cate.mean - table$cate.sd
    table$conf.high <- table$cate.mean + table$cate.sd
  }
  table <- table[!is.na(table$estimate), ]
  if (nrow(table) == 0) {
    abort_input("These methods gave nothing of this `type` to plot. See the column `note`.")
  }
  table$rate <- factor(100 * table$rate)
  mapping <- ggplot2::aes(
    .data$rate, .data$estimate,
    ymin = .data$conf.low, ymax = .data$conf.high, colour = .data$method, shape = .data$method,
    group = interaction(.data$draw, .data$method)
  )
  dodge <- ggplot2::position_dodge(0.6)
  truth <- if ("truth" %in% names(table)) {
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$truth), linetype = "dashed", na.rm = TRUE)
  }
  shown <- if (type == "effects") "Average effect" else "Mean and SD of predicted effects"
  ggplot2::ggplot(table, mapping) +
    truth +
    ggplot2::geom_linerange(position = dodge, na.rm = TRUE) +
    ggplot2::geom_point(position = dodge) +
    ggplot2::facet_grid(panel ~ kind, scales = "free_y") +
    ggplot2::labs(x = "Treatment labels flipped (%)", y = shown, colour = NULL, shape = NULL) +
    ggplot2::scale_shape_manual(values = rep_len(c(16, 17, 15, 1, 2, 0, 3, 4, 8, 5), 100)) +
    arms_caption(object) +
    ggplot2::theme_minimal() +
    ggplot2::theme(legend.position = "top")
}
