"""The outcome types. Each names its columns, its likelihood and its estimands."""

from .base import Outcome
from .binary import Binary
from .continuous import Continuous
from .count import Count
from .recurrent import Recurrent
from .survival import Survival

__all__ = ["Binary", "Continuous", "Count", "Outcome", "Recurrent", "Survival"]
