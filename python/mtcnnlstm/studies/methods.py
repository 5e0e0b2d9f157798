"""The estimators by name, and their answers as rows of one table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..core.control import Control, checked_control
from ..core.errors import FitError, InputError, require_level, warn
from ..core.progress import Report
from ..core.threads import one_blas_thread
from ..core.version import __version__
from ..learners.presets import MODELS, PRESETS
from ..outcomes import Outcome
from ..outcomes.roles import as_covariates, double_role, plain_treatment, refuse_double_roles
from ..study.sample import Sample, read_sample
from . import classical, networks, peers
from .arguments import several, several_of
from .problem import SCALES, Estimator, MethodResult, Problem
from .tarnet import tarnet

IN_PYTHON: dict[str, Estimator] = {
    **{model: partial(networks.cross_fitted, model) for model in MODELS},
    **{f"published_{model}": partial(networks.as_published, model) for model in PRESETS},
    "ipw": classical.ipw,
    "regression": classical.regression,
    "tarnet": tarnet,
}
IN_R: dict[str, Estimator] = {
    "grf": partial(peers.peer, "grf"),
    "bart": partial(peers.peer, "bart"),
    "published_grf": peers.published_forest,
}


@dataclass(frozen=True)
class Methods:
    """Which estimators to run, and how."""

    names: tuple[str, ...]
    scales: tuple[str, ...]
    control: Control
    level: float

    @classmethod
    def checked(
        cls,
        names: Any,
        scale: Any,
        control: Control | None,
        level: Any,
        outcomes: Sequence[Outcome],
    ) -> Methods:
        """Check the user's arguments."""

        names = several("methods", names)
        if not peers.FUNCTIONS and (absent := [name for name in names if name in IN_R]):
            raise InputError(f"The method '{absent[0]}' is an R package. Ask for it from R.")
        require_level(level)
        return cls(
            several_of("methods", names, IN_PYTHON | IN_R if peers.FUNCTIONS else IN_PYTHON),
            several_of("scale", scale, SCALES),
            checked_control(control, [each.name for each in outcomes]),
            float(level),
        )

    @property
    def all_published(self) -> bool:
        """Whether the methods only reproduce the papers, and so claim no causal effect."""
        return all(name.startswith("published_") for name in self.names)

    def settings(self) -> dict[str, Any]:
        """Return all that the results depend on."""
        return {
            "version": __version__,
            "methods": self.names,
            "scale": self.scales,
            "level": self.level,
            "control": vars(replace(self.control, threads=None)),
        }

    def read(
        self,
        data: pd.DataFrame,
        outcomes: Sequence[Outcome],
        treatment: str,
        covariates: Any,
        treated: object = None,
        **roles: str | float | None,
    ) -> Sample:
        """Read and check a study."""
        covariates, treatment = as_covariates(covariates), plain_treatment(treatment, "A study")
        if self.all_published and (fault := double_role(outcomes, treatment, covariates)):
            warn(f"{fault} The design is circular, so the results have no causal meaning.")
        else:
            refuse_double_roles(outcomes, treatment, covariates, **roles)
        return read_sample(data, outcomes, treatment, covariates, treated, **roles)

    def prepared(self, outcomes: Sequence[Outcome], sample: Sample) -> tuple[Outcome, ...]:
        """Check that the effects can be estimated, and settle the horizons."""
        return tuple(
            outcome.until(outcome.estimands[0].horizon, observed, sample)
            if self.all_published and outcome.likelihood.free_origin
            else outcome.prepare(observed, sample)
            for outcome, observed in zip(outcomes, sample.observed, strict=True)
        )

    def run(
        self,
        sample: Sample,
        outcomes: tuple[Outcome, ...],
        seed: int,
        report: Report = lambda share: None,
    ) -> Iterator[tuple[dict[str, Any], MethodResult]]:
        """Yield a row for each method, outcome and scale. A method that fails says why in it."""
        for number, name in enumerate(self.names):
            try:
                prepared = self.prepared(outcomes, sample)
                problem = Problem(sample, prepared, self.control, self.level, seed)
                with one_blas_thread():
                    results = (IN_PYTHON | IN_R)[name](problem)
            except (InputError, FitError) as error:
                results = {
                    (each.name, "response"): MethodResult(note=str(error)) for each in outcomes
                }
            for outcome in outcomes:
                response = results[outcome.name, "response"]
                link = results.get((outcome.name, "link"))
                if outcome.likelihood.identity_link or np.isnan(response.estimate):
                    link = response
                link = link or MethodResult(note="Cannot estimate effects on the link scale.")
                for scale in self.scales:
                    estimate = link if scale == "link" else response
                    yield self._row(name, outcome, scale, estimate, sample), estimate
            report((number + 1) / len(self.names))

    def _row(
        self, method: str, outcome: Outcome, scale: str, estimate: MethodResult, sample: Sample
    ) -> dict[str, Any]:
        half = ndtri((1 + self.level) / 2) * estimate.std_error
        low, high = estimate.limits or (estimate.estimate - half, estimate.estimate + half)
        mean, spread, count = np.nan, np.nan, 0
        if estimate.cate is not None:
            counted = ~np.isnan(estimate.cate) & (sample.weights > 0)
            cate, weights = estimate.cate[counted], sample.weights[counted]
            count = len(cate)
            mean, spread = np.average(cate, weights=weights), np.cov(cate, aweights=weights) ** 0.5
        return {
            "method": method,
            "outcome": outcome.name,
            "scale": scale,
            "estimand": outcome.link_name if scale == "link" else outcome.estimand,
            "estimate": float(estimate.estimate),
            "std_error": float(estimate.std_error),
            "conf_low": float(low),
            "conf_high": float(high),
            "interval": estimate.interval,
            "cate_mean": float(mean),
            "cate_sd": float(spread),
            "cate_n": count,
            "note": estimate.note,
        }
