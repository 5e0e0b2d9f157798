test_that("errors name the user's call, the cause and the remedy", {
  fit <- shared_fit()
  expect_snapshot(error = TRUE, {
    fit_mtcnnlstm(total_cost ~ agee, study, "treated")
    fit_mtcnnlstm(total_cost ~ age + treated, study, "treated")
    ate(fit, target = "everyone")
    ate(fit, horizon = 1e6)
    cate(fit, new_data = study)
    cate(predictor(fit))
  })
})

test_that("so do those of imputations, labels, broom's methods and the report", {
  fit <- shared_fit()
  expect_snapshot(error = TRUE, {
    fit_mtcnnlstm(total_cost ~ age, list(study), "treated")
    fit_mtcnnlstm(total_cost ~ age, list(study, study[-1, ]), "treated")
    fit_mtcnnlstm(total_cost ~ age, list(study, study[-1]), "treated")
    fit_mtcnnlstm(total_cost ~ age, treatment = "arm")
    fit_mtcnnlstm(total_cost ~ age, study, "treated", labels = "Cost")
    fit_mtcnnlstm(total_cost ~ age, study, "treated", units = c(cost = "euros"))
    tidy(fit, exponentiate = TRUE)
    table_one(fit, "agee")
    subgroup_effects(fit, "visits")
    write_report(fit, "study.docx")
  })
})

test_that("so do those of outcomes, treatments and histories", {
  expect_snapshot(error = TRUE, {
    fit_mtcnnlstm(counts(total_cost) ~ age, study, "treated")
    fit_mtcnnlstm(Surv(time) ~ age, study, "treated")
    fit_mtcnnlstm(total_cost ~ age + strata(stage), study, "treated")
    fit_mtcnnlstm(total_cost ~ note, study, "treated")
    fit_mtcnnlstm(total_cost ~ age, study, "stage")
    fit_mtcnnlstm(total_cost ~ age, study, arms("stage", reference = "first"))
    dose_response(shared_fit())
    add_history(study, study, "note", "time", c("age", "visits"), name = "both")
  })
})
