template:
  bootstrap: 5

news:
  cran_dates: false

home:
  sidebar: false

navbar:
  structure:
    left: [intro, articles, reference, python, news]
  components:
    reference:
      text: R reference
      href: reference/index.html
    python:
      text: Python reference
      href: python/mtcnnlstm.html

articles:
  - title: Start
    navbar: Start
    contents: [mtcnnlstm, manual/install, manual/grf, manual/data, manual/imputation]
  - title: Analyse and publish
    navbar: Analyse and publish
    contents: [manual/inference, manual/individual, manual/explanations, manual/treatments,
               manual/survival, manual/histories, manual/reporting, manual/saving]
  - title: Check the method
    navbar: Check the method
    contents: [manual/estimands, manual/method, manual/glossary, manual/references,
               manual/benchmarks, manual/limits]
  - title: Worked examples
    contents: [nhefs, treatments, survival, targeting, histories, compas]
  - title: The papers, studies and the code
    contents: [manual/papers, functional-paper, copula-paper, manual/studies, manual/architecture]

reference:
  - title: Fit
    contents: [fit_mtcnnlstm, arms, trajectory, add_history, mtcnnlstm_control, summary.mtcnnlstm,
               formula.mtcnnlstm, mtcnnlstm_sitrep]
  - title: Average effects
    contents: [ate, tidy.mtcnnlstm, survival_curves, dose_response, compliers]
  - title: For a paper
    contents: [table_one, write_report, autoplot.mtcnnlstm, checks, confounding_sensitivity]
  - title: Individual effects and rules
    contents: [cate, cate_interval, covariate_support, heterogeneity, cate_groups, row_scores,
               learn_policy, policy_value, policy_budget, shap_values, history_curves]
  - title: Save and share
    contents: [save_mtcnnlstm, predictor]
  - title: The papers, and studies
    contents: [fit_published, cate_summary, spline_smoother, simulate_copula_paper, load_compas,
               compare_estimators, perturbation_analysis, run_study]
