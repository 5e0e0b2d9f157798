"""Saving and loading, for every kind of model."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.special import logit

from ..core.errors import InputError, warn
from ..core.files import write_atomically
from ..core.threads import one_blas_thread
from ..core.version import __version__
from ..crossfit.split import tasks_of
from ..crossfit.state import CrossFit
from ..learners.regression import Candidates
from . import archive, format1, format2, schema

FORMAT = 3
_MIGRATIONS = format1.upgraded, format2.upgraded
_KINDS: dict[str, type] = {}


class Saved:
    """The methods that save a model. A subclass names its `kind` of record."""

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        _KINDS[kind] = cls

    kind: ClassVar[str]

    def save(self, path: str | os.PathLike) -> None:
        """Write one file, which `load` and R's `load_mtcnnlstm` read.

        A failed write leaves any earlier file as it was. A fit's file holds the training rows'
        index, covariates, treatment and outcomes, so guard it as you would the data. That of its
        `predictor` does not.

        Examples
        --------
        >>> from mtcnnlstm import load
        >>> fit.save(folder / "study.mtcnnlstm")
        >>> load(folder / "study.mtcnnlstm").ate().equals(fit.ate())
        True
        """
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        """Return the contents of that file."""
        model = schema.described(self, _KINDS)
        return archive.packed({"format": FORMAT, "version": __version__, "fit": model})

    def __reduce__(self) -> tuple:
        return from_bytes, (self.to_bytes(),)


def load(path: str | os.PathLike) -> Any:
    """Read a fit, predictor or rule that Python or R saved. See `Fit.save` for an example."""
    return from_bytes(Path(path).expanduser().read_bytes())


def from_bytes(content: bytes) -> Any:
    """Rebuild a model from the contents of its file."""
    if not archive.is_ours(content):
        raise InputError(
            "This is not a saved mtcnnlstm fit. Give a file that save() or save_mtcnnlstm() wrote."
        )
    try:
        description = archive.unpacked(content)
        if (number := description["format"]) <= FORMAT:
            model = description["fit"]
            for upgraded in _MIGRATIONS[number - 1 :]:
                model = upgraded(model)
            model = schema.built(model, _KINDS)
    except schema.UnknownOutcomeError:
        raise
    except Exception as error:
        raise InputError("This saved fit is damaged. Restore a copy, or fit again.") from error
    if number > FORMAT:
        raise InputError(
            f"This fit was saved in format {number}, by mtcnnlstm {description.get('version')}, "
            f"and version {__version__} reads formats up to {FORMAT}. Update the package."
        )
    return _estimated_anew(model) if number == 1 and isinstance(model, CrossFit) else model


def _estimated_anew(fit: CrossFit) -> CrossFit:
    """Set GLMs beside the held-out networks, and estimate the effects. Predictions stay."""
    warn(
        "This fit was saved by mtcnnlstm 0.1.0. Its predictions are as they were, but its average "
        "effects come from today's estimator, and may differ from those first reported."
    )
    basis, splits = fit.basis(), []
    with one_blas_thread():
        for split in fit.splits:
            tasks = tasks_of(fit.outcomes, fit.sample, split.folds)
            links = {f"outcome {k}": each.link for k, each in enumerate(split.held_out)}
            chances = {f"response {k}": each for k, each in enumerate(split.response)}
            for key, chance in (
                chances | {"assignment:0": np.asarray(split.propensity)[:, 1]}
            ).items():
                if key in tasks and chance is not None:
                    links[key] = np.tile(logit(np.clip(chance, 1e-9, 1 - 1e-9)), (2, 1)).T
            candidates = {
                key: Candidates.compare(tasks[key], basis, link[None])[0]
                for key, link in links.items()
            }
            splits.append(replace(split, candidates=candidates))
        return replace(fit, splits=tuple(splits)).estimated(basis)
