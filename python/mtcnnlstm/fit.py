"""The fitted model that users hold. Each method is written in the module of its topic."""

from __future__ import annotations

from dataclasses import dataclass

from . import api_histories, api_inference, api_papers, api_studies, storage
from .effects import average, individual
from .reports import description, summary, tables
from .state import CrossFit


@dataclass(frozen=True, repr=False, eq=False)
class Fit(
    CrossFit, api_papers.Methods, api_studies.Methods, api_inference.Methods, api_histories.Methods
):
    """The result of `fit_mtcnnlstm`."""

    ate = average.ate
    cate = individual.cate
    predict = individual.predict

    describe = description.describe
    summary = summary.summary
    metrics = tables.metrics
    glance = tables.glance
    augment = tables.augment

    save = storage.save
    to_bytes = storage.to_bytes

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), "", summary.as_text(self.ate())])
