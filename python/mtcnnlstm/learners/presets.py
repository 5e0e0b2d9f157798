"""The models that a fit can use: each one's inputs, network and training."""

from dataclasses import dataclass

from ..features.default import DefaultFeatures
from ..features.published import PublishedFeatures

Features = DefaultFeatures | PublishedFeatures
BATCH = 64


@dataclass(frozen=True)
class Preset:
    """An unpenalised network, trained with Adam's defaults on batches of `BATCH`."""

    architecture: str
    inputs: str
    epochs: int


PRESETS = {
    "functional": Preset("functional", "smoothed", 100),
    "copula": Preset("copula", "ranks", 20),
    "plain": Preset("copula", "raw", 20),
}
MODELS = ("default", *PRESETS)
