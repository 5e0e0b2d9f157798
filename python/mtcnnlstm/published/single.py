"""A single published network, trained on one split of the rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd

from ..api.fit import Fit
from ..checks.held_out import metrics_on
from ..core.arrays import Array
from ..core.errors import InputError, rows
from ..crossfit.models import Trained
from ..effects import individual
from ..explain import shapley
from ..plots import effects
from ..plots.arms import captioned
from ..reports import description, predicted, tables
from ..reports.results import finished, giving_results
from ..storage.saving import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class SingleFitError(InputError, AttributeError):
    """A single fit was asked for something that needs cross-fitting."""


@giving_results
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PublishedFit(Trained, Saved, kind="published fit"):
    """The result of `fit_published`, which has an example.

    Without new rows, `predict` and `cate` cover all rows of the data, and those that trained the
    network are predicted in sample.

    Attributes
    ----------
    training
        Whether each row trained the network. The others are the test rows.
    circular
        Which column has two roles, if one does.
    """

    training: Array
    circular: str | None

    cate = individual.cate
    predict = individual.predict
    shap_values = shapley.shap_values
    augment = tables.augment

    def cate_summary(self, new: pd.DataFrame | None = None, **options: Any) -> pd.DataFrame:
        """Summarise the predicted effects of `new`, or the test rows, or failing those all rows.

        See `mtcnnlstm.Fit.cate_summary` for the options.
        """
        if new is None and not self.training.all():
            new = self.sample.covariates.take(~self.training).frame()
        return predicted.cate_summary(self, new, **options)

    def metrics(self) -> pd.DataFrame:
        """Measure the fit on the "training" and any "test" rows: rows, outcome, metric, value."""
        predictions = self.training_predictions()
        parts = {
            name: metrics_on(self, predictions, mask)
            for name, mask in (("training", self.training), ("test", ~self.training))
            if mask.any()
        }
        return pd.concat(parts, names=["rows", None]).reset_index("rows").reset_index(drop=True)

    def plot(self, new: pd.DataFrame | None = None, *, scale: str = "response") -> Figure:
        """Draw histograms of the effects that `cate` predicts."""
        predicted = self.cate(new, scale=scale)
        outcomes = finished(pd.DataFrame({"outcome": self.names}), self)
        return captioned(effects.individual(predicted, outcomes), predicted)

    def ate(self, *args: object, **options: object) -> NoReturn:
        """Refuse: one network's predictions give no valid interval for an average effect."""
        if self.circular:
            raise InputError(
                f"{self.circular} No causal effect is defined then, so this fit has no average "
                "effect. cate_summary() describes what the network predicts."
            )
        raise InputError(
            "A single published fit has no valid interval for the average effect, since its "
            "predictions leave out the uncertainty of training. Use fit_mtcnnlstm() with "
            f'model="{self.model}" for one, or cate_summary() to describe the predictions.'
        )

    def describe(self) -> list[str]:
        """Describe the rows, the split, the arms and the outcomes, a line each."""
        first, *others = description.describe(self)
        count = int(self.training.sum())
        split = (
            f"A single fit as published: {rows(count)} for training, "
            f"{rows(len(self.training) - count)} for testing"
        )
        circular = [f"Circular design: {self.circular}"] if self.circular else []
        return [first, split, *others, *circular]

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(Fit, name):
            raise AttributeError(f"'PublishedFit' object has no attribute '{name}'")
        raise SingleFitError(
            f"A single published fit has no {name}(). Use fit_mtcnnlstm() with "
            f'model="{self.model}", which is cross-fitted.'
        )

    def __repr__(self) -> str:
        return "\n".join(self.describe())
