"""The outcome types. Each one holds its checks, its loss, its mean and its score."""

from .base import Observed, Outcome, Prediction, Target
from .binary import Binary
from .continuous import Continuous
from .count import Count
from .survival import Survival

__all__ = [
    "Binary",
    "Continuous",
    "Count",
    "Observed",
    "Outcome",
    "Prediction",
    "Survival",
    "Target",
]
