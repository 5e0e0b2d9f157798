"""Average and individual treatment effects on several outcomes, with a multi-task CNN-LSTM."""

from .api_histories import *  # noqa: F403
from .api_inference import *  # noqa: F403
from .api_papers import *  # noqa: F403
from .api_studies import *  # noqa: F403
from .control import Control
from .errors import FitError, InputError, MtcnnlstmWarning, OverlapWarning
from .fit import Fit
from .fitting import fit_mtcnnlstm
from .inputs.trajectory import Trajectory
from .outcomes import Binary, Continuous, Count, Survival
from .storage import load
from .studies.simulation import simulate_copula_paper

__version__ = "0.1.0"

__all__ = [
    "Binary",
    "Continuous",
    "Control",
    "Count",
    "Fit",
    "FitError",
    "InputError",
    "MtcnnlstmWarning",
    "OverlapWarning",
    "Survival",
    "Trajectory",
    "fit_mtcnnlstm",
    "load",
    "simulate_copula_paper",
]
