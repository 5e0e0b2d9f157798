"""The package's losses, as losses of any Keras model.

Each takes `y_true` and `y_pred` with a row per case, and returns a negative log-likelihood per
row, so Keras's sample weights and reductions apply. Predictions are on the link scale: give the
last layer no activation. Importing this module imports TensorFlow and Keras. Import it
before loading a saved Keras model that uses one.

Examples
--------
>>> import keras
>>> from mtcnnlstm import losses
>>> model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3)])
>>> model.compile(optimizer="adam", loss=losses.zinb)
"""

from numpy.typing import ArrayLike

from .core.errors import InputError
from .learners.network import losses as network_losses
from .learners.network.runtime import tf
from .numerics.risk_sets import at_risk

__all__ = ["binary", "cox", "nb", "poisson", "squared", "zinb", "zip"]

# Or a saved model would come back with Keras's own loss of the same name.
_registered = tf.keras.utils.register_keras_serializable("mtcnnlstm")


def _columns(values: ArrayLike, count: int, argument: str) -> list[tf.Tensor]:
    """Split into columns of double precision, which large counts and dispersions need."""
    tensor = tf.cast(tf.convert_to_tensor(values, dtype_hint=tf.float64), tf.float64)
    width = tensor.shape[-1] if len(tensor.shape) > 1 else 1
    if width != count:
        raise InputError(f"`{argument}` must have {count} column(s) for this loss, not {width}.")
    return tf.unstack(tf.reshape(tensor, [-1, count]), axis=1)


def _like(loss: tf.Tensor, y_pred: ArrayLike) -> tf.Tensor:
    return tf.cast(loss, y_pred.dtype) if isinstance(y_pred, tf.Tensor) else loss


def _count(y_true: ArrayLike, y_pred: ArrayLike, *parts: str) -> tf.Tensor:
    (value,) = _columns(y_true, 1, "y_true")
    log_mean, *others = _columns(y_pred, 1 + len(parts), "y_pred")
    loss = network_losses.count(
        value, log_mean, **{part: others[i] for i, part in enumerate(parts)}
    )
    return _like(loss + tf.math.lgamma(value + 1), y_pred)


@_registered
def squared(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Squared error. `y_pred` is the mean.

    >>> float(squared([1.0], [3.0])[0])
    4.0
    """
    columns = *_columns(y_true, 1, "y_true"), *_columns(y_pred, 1, "y_pred")
    return _like(network_losses.gaussian(*columns), y_pred)


@_registered
def binary(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Cross-entropy of a 0 or 1. `y_pred` is the log odds.

    >>> round(float(binary([1], [0.0])[0]), 3)
    0.693
    """
    columns = *_columns(y_true, 1, "y_true"), *_columns(y_pred, 1, "y_pred")
    return _like(network_losses.bernoulli(*columns), y_pred)


@_registered
def poisson(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Poisson loss. `y_pred` is log(mu).

    >>> float(poisson([0], [0.0])[0])
    1.0
    """
    return _count(y_true, y_pred)


@_registered
def nb(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Negative binomial loss, of variance mu + mu^2 / theta. `y_pred` is log(mu), log(theta).

    >>> round(float(nb([0], [[0.0, 0.0]])[0]), 3)
    0.693
    """
    return _count(y_true, y_pred, "log_dispersion")


@_registered
def zip(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Zero-inflated Poisson loss, of mean (1 - pi) * mu. `y_pred` is log(mu), logit(pi).

    >>> round(float(zip([1], [[0.0, 0.0]])[0]), 3)
    1.693
    """
    return _count(y_true, y_pred, "zero")


@_registered
def zinb(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Zero-inflated negative binomial loss. `y_pred` is log(mu), logit(pi), log(theta).

    >>> round(float(zinb([0], [[0.0, 0.0, 0.0]])[0]), 3)
    0.288
    """
    return _count(y_true, y_pred, "zero", "log_dispersion")


@_registered
def cox(y_true: ArrayLike, y_pred: ArrayLike) -> tf.Tensor:
    """Cox's negative partial log-likelihood within the batch, with Breslow's rule for ties.

    `y_true` is the time and the event indicator, and `y_pred` the log relative hazard. Memory is
    quadratic in the batch size; for a whole data set see `metrics.cox_log_likelihood`.

    >>> cox([[1, 1], [2, 0]], [0.0, 0.0]).numpy().round(3)
    array([0.693, 0.   ])
    """
    time, event = _columns(y_true, 2, "y_true")
    (log_hazard,) = _columns(y_pred, 1, "y_pred")
    # In logs throughout: a user's risk scores may be too far apart for the training shortcut.
    members = tf.where(at_risk(time), log_hazard[:, None], log_hazard.dtype.min)
    return _like(event * (tf.reduce_logsumexp(members, axis=0) - log_hazard), y_pred)
