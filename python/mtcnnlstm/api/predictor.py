"""A model that scores new rows, and holds none."""

from dataclasses import dataclass, fields

from ..core.errors import InputError, listing
from ..crossfit.models import Model, joined
from ..crossfit.state import CrossFit
from ..effects import individual, support
from ..features.copula import EmpiricalCopula
from ..heterogeneity import conditional
from ..reports.description import described_outcomes
from ..reports.results import giving_results
from ..storage.saving import Saved


@giving_results
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Predictor(Model, Saved, kind="predictor"):
    """The result of `Fit.predictor`. It needs neither TensorFlow nor LightGBM."""

    cate = individual.cate
    predict = individual.predict
    cate_interval = conditional.cate_interval
    covariate_support = support.covariate_support

    def describe(self) -> list[str]:
        """Describe the covariates, the arms and the outcomes, a line each."""
        names = listing((item.name for item in self.covariates.columns), 20) or "no covariates"
        return [
            f"Predictor ({self.model} model), with no rows, from {names}",
            *[f"Predictions are pooled over {len(self.imputed)} imputations"] * bool(self.imputed),
            self.treatment.description,
            *described_outcomes(self),
        ]

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def predictor(fit: CrossFit) -> Predictor:
    """Return a model to share or to serve, which gives the fit's own predictions for new rows.

    It has `cate`, `cate_interval`, `covariate_support`, `predict` and `save`, and holds no array
    with an entry for each row. docs/saving.md lists the summaries of the data that it holds.

    Examples
    --------
    >>> from mtcnnlstm import load
    >>> fit.predictor().save(folder / "predictor.mtcnnlstm")
    >>> load(folder / "predictor.mtcnnlstm").cate(study.data.head(2)).shape
    (2, 3)
    """
    if isinstance(getattr(fit.features, "transformer", None), EmpiricalCopula):
        raise InputError(
            "The copula model ranks new rows among all the training rows' values, so it cannot do "
            "without them. Use the default `model`."
        )
    names = [item.name for item in fields(Model)]
    return joined([Predictor(**{n: getattr(each, n) for n in names}) for each in fit.imputations])
