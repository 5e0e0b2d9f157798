"""Time one published functional fit on COMPAS, and the same network under Keras's fit()."""

import argparse
import os
import time

import numpy as np
from scipy.special import expit

import mtcnnlstm.learners.network.runtime  # noqa: F401  Neither time includes TensorFlow's import.
from benchmarks.papers import in_keras
from benchmarks.papers.compas import COUNTS, fit_functional, published_design
from benchmarks.papers.page import publish
from benchmarks.speed.timers import machine
from mtcnnlstm import Control
from mtcnnlstm.metrics import poisson_deviance

EPOCHS = 100


def main() -> None:
    """Time both in this process. Only a full run changes the page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    epochs, data = parser.parse_args().epochs, published_design()

    os.environ["MTCNNLSTM_PROGRAM_CACHE"], ours = "off", []
    for _ in range(2):
        start = time.perf_counter()
        fit = fit_functional(data, "zip", seed=1, control=Control(epochs=epochs))
        ours.append(time.perf_counter() - start)
    values = fit.features.transform(fit.sample.covariates)["values"]
    inputs = in_keras.sequences("functional", values, fit.sample.assigned)
    observed = [data[name] for name in (*COUNTS, "survival_time", "is_recid")]
    start = time.perf_counter()
    network = in_keras.functional_network(values.shape[1], 5)
    in_keras.train(network, in_keras.functional_loss, inputs, observed, epochs)
    theirs = time.perf_counter() - start

    output = network.predict(inputs, batch_size=2048, verbose=0)
    means = (fit.predict()[COUNTS[0]], np.exp(output[:, 0]) * expit(-output[:, 3]))
    deviances = [poisson_deviance(data[COUNTS[0]], mean) for mean in means]
    table = (
        f"| ZIP, {epochs} epochs, batches of 64 | Seconds | Deviance of `{COUNTS[0]}` |\n"
        "| --- | ---: | ---: |\n"
        f"| `fit_published()`, compiling | {ours[0]:.1f} | {deviances[0]:,.0f} |\n"
        f"| `fit_published()`, compiled before | {ours[1]:.1f} | {deviances[0]:,.0f} |\n"
        f"| Keras's `fit()` | {theirs:.1f} | {deviances[1]:,.0f} |\n\n"
        f"Ours is {theirs / ours[0]:.1f} and {theirs / ours[1]:.1f} times as fast, on {machine()}."
    )
    publish({"speed": table}, write=epochs == EPOCHS)


if __name__ == "__main__":
    main()
