#' One published network on one split
#'
#' Trains the network of the functional paper or the copula paper as that paper does: once, with no
#' cross-fitting. The fit gives [predict()][cate()], [cate()], [metrics()] and [cate_summary()].
#' [ate()] refuses it, since its predictions leave out the uncertainty of training: use
#' [fit_mtcnnlstm()] with the same `model` for an average effect with a valid interval.
#'
#' A design in which a column has two roles, as in both papers' COMPAS analyses, is accepted here
#' with a warning. The order of the covariates matters to `"functional"`. A count with no family has
#' the paper's main one: `"zip"` for `"functional"`, and otherwise `"poisson"`.
#'
#' Without new data, `predict()` and `cate()` cover all rows, and those that trained the network are
#' predicted in sample. `metrics()` has a column `rows`, which is `"training"` or `"test"`.
#'
#' @inheritParams fit_mtcnnlstm
#' @inheritParams cate
#' @param model `"functional"`, `"copula"` or `"plain"`.
#' @param train The share of rows to train on, drawn at random, or `TRUE` or `FALSE` for each row.
#'   By default as published: all rows for `"functional"`, and otherwise 70%.
#' @param control Its `epochs`, `loss_weights` and `threads` apply.
#' @param object A result of `fit_published()`.
#' @return An object of class `mtcnnlstm_published`, whose `training` says which rows trained it.
#'   `autoplot()` gives histograms of the predicted effects.
#' @references Multi-Task CNN-LSTM Modeling of Zero-Inflated Count and Time-to-Event Outcomes for
#'   Causal Inference with Functional Representation of Features. *Axioms* 14(8), 626 (2025).
#'
#'   A Copula-Driven CNN-LSTM Framework for Estimating Heterogeneous Treatment Effects in
#'   Multivariate Outcomes. *Mathematics* 13(15), 2384 (2025).
#' @examples
#' fit <- fit_published(len ~ dose, ToothGrowth, "supp", model = "copula", seed = 1)
#' fit
#' metrics(fit)
#' autoplot(fit)
#' @export
fit_published <- function(formula, data, treatment, ..., model, train = NULL, horizon = NULL,
                          treated = NULL, seed = NULL, control = mtcnnlstm_control(),
                          progress = TRUE) {
  check_no_dots(...)
  check_choice(if (!missing(model)) model, "model", c("functional", "copula", "plain"))
  design <- lenient_design(formula, data, treatment, horizon)
  core <- call_model(
    "fit_published", design$frame, design$outcomes, treatment, design$covariates,
    model = model, train = train, treated = labelled_code(data[[treatment]], treated),
    seed = seed_or_draw(seed), control = core_control(control),
    progress = progress_callback(progress, "Fitting")
  )
  fit <- with_call(new_fit(core, design, data), match.call(), design)
  # The core has warned already, unless a transformation such as log(cost) hid the column from it.
  if (!is.null(design$circular) && !fit$circular) {
    rlang::warn(paste(design$circular, "The design is circular."), "mtcnnlstm_warning")
  }
  fit
}

# build_design(), with a column in two roles noted as `circular` and not refused.
lenient_design <- function(formula, data, treatment, horizon, call = caller_env()) {
  found <- new.env()
  note <- function(...) {
    tryCatch(check_roles(...), mtcnnlstm_input_error = function(error) {
      found$circular <- error$message[[1]]
    })
  }
  design <- build_design(formula, data, treatment, horizon, check = note, call = call)
  c(design, list(circular = found$circular))
}

#' @export
print.mtcnnlstm_published <- function(x, ...) {
  print_text(x$description)
  invisible(x)
}

#' @rdname fit_published
#' @export
autoplot.mtcnnlstm_published <- function(object, newdata = NULL, scale = "response", ...) {
  check_no_dots(...)
  effects <- cate(object, newdata, scale = scale)
  words <- call_core("empty_result", object)
  names(effects) <- make.unique(worded(names(effects), words))
  ggplot2::ggplot(utils::stack(effects), ggplot2::aes(.data$values)) +
    ggplot2::geom_histogram(bins = 40, fill = accent_colour) +
    ggplot2::facet_wrap("ind", ncol = 1, scales = "free") +
    ggplot2::labs(x = sprintf("Predicted effect on the %s scale", scale), y = "Rows") +
    arms_caption(words) +
    ggplot2::theme_minimal()
}
