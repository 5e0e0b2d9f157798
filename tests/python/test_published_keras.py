"""The stacked layers, both published networks and their training agree with Keras."""

import numpy as np
import pytest

from mtcnnlstm import Control, Count, Survival, fit_published
from mtcnnlstm.learners.network import layers
from mtcnnlstm.learners.network.architecture import architecture
from mtcnnlstm.learners.network.runtime import tf


@pytest.fixture(scope="module")
def in_keras(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_HOME", str(tmp_path_factory.mktemp("keras")))
        from benchmarks.papers import in_keras
    return in_keras


def as_keras(weights, name, member, like):
    """Lay out one member's layer as the Keras weights `like`."""
    kernel, bias = weights[name][member].T, weights[f"{name}_bias"][member, :, 0]
    if len(like) == 2:
        return [kernel.reshape(like[0].shape), bias]
    if f"{name}_recurrent" in weights:
        return [kernel, weights[f"{name}_recurrent"][member].T, bias]
    # With one step we have no forget gate or recurrence, so Keras keeps its own: they must be idle.
    units = len(bias) // 3
    ours = np.r_[:units, 2 * units : 4 * units]
    like[0][:, ours], like[2][ours] = kernel, bias
    return like


def give(network, weights, member=0):
    for layer in network.layers:
        if layer.weights:
            layer.set_weights(as_keras(weights, layer.name, member, layer.get_weights()))


def disturbed(weights, rng):
    """Biases start at zero, which would hide a mistake in them."""
    return {
        name: (values + rng.normal(0, 0.1, values.shape)).astype(np.float32)
        for name, values in weights.items()
    }


def reference(in_keras, name, width, outputs):
    if name == "functional":
        return in_keras.functional_network(width, outputs, dropout=0)
    return in_keras.copula_network(width, outputs)


@pytest.mark.parametrize(("steps", "width"), [(15, 5), (8, 4), (2, 1)])
def test_each_member_of_a_stack_is_a_keras_conv_pool_and_lstm(in_keras, steps, width):
    rng, keras = np.random.default_rng(1), in_keras.keras
    drawn = layers.conv_weights(rng, "conv", 2, 4, width, 3)
    weights = disturbed(drawn | layers.lstm_weights(rng, "lstm", 2, 5, 4, recurrent=True), rng)
    inputs = rng.normal(size=(7, steps, 3)).astype(np.float32)
    tensors = tf.nest.map_structure(tf.constant, weights)
    convolved = layers.conv1d(tensors, "conv", tf.constant(inputs))
    pooled = tf.reduce_max(layers.windows(convolved, 2), axis=3)
    stages = [convolved, pooled, layers.lstm(tensors, "lstm", pooled)]
    network = keras.Sequential(
        [
            keras.Input((steps, 3)),
            keras.layers.Conv1D(4, width, padding="same", name="conv"),
            keras.layers.MaxPooling1D(2),
            keras.layers.LSTM(5, name="lstm"),
        ]
    )
    for member in range(2):
        give(network, weights, member)
        expected = inputs
        for layer, ours in zip(network.layers, stages, strict=True):
            expected = layer(expected)
            np.testing.assert_allclose(ours.numpy()[member].T, expected.numpy(), atol=1e-5)


@pytest.mark.parametrize("name", ["functional", "copula"])
def test_a_published_network_gives_the_outputs_of_keras(in_keras, name):
    rng, ours = np.random.default_rng(2), architecture(name)
    weights = disturbed(
        ours.initial(rng, 2, {"values": (15,)}, np.zeros(3), (1, 0), Control()), rng
    )
    values, arm = rng.normal(size=(9, 15)).astype(np.float32), np.arange(9, dtype=np.float32) % 2
    tensors = tf.nest.map_structure(tf.constant, (weights, {"values": values}, [arm[None]]))
    (outputs,) = ours.forward(*tensors, None)
    np.testing.assert_allclose(
        ours.forward(weights, {"values": values}, [arm[None]], None)[0], outputs, atol=1e-5
    )
    network = reference(in_keras, name, 15, 3)
    for member in range(2):
        give(network, weights, member)
        expected = network(in_keras.sequences(name, values, arm)).numpy()
        np.testing.assert_allclose(outputs.numpy()[member].T, expected, atol=1e-5)


def test_dropout_removes_three_units_in_ten_and_rescales_the_rest():
    rng, ours = np.random.default_rng(3), architecture("functional")
    weights = ours.initial(rng, 1, {"values": (15,)}, np.zeros(32), (1, 0), Control())
    # The later layers pass the LSTM's output through unchanged.
    weights |= {"dense": np.eye(32)[None], "heads": np.eye(32)[None]}
    weights["dense_bias"] += 5
    weights["heads_bias"] -= 5
    given = (
        weights,
        {"values": rng.normal(size=(200, 15))},
        [np.ones((1, 200))],
        rng.random((32, 200)),
    )
    *arrays, noise = given
    kept, whole = (ours.forward(*arrays, each)[0] for each in (noise, None))
    assert np.mean(kept == 0) == pytest.approx(0.3, abs=0.02)
    np.testing.assert_allclose(kept[kept != 0], whole[kept != 0] / 0.7, atol=1e-9)


@pytest.mark.parametrize("model", ["functional", "copula"])
def test_training_takes_the_steps_of_keras_adam(in_keras, study, monkeypatch, model):
    from mtcnnlstm.learners.network import training

    # 50 rows are one short batch, so the order of rows does not matter. Times have ties.
    data = study.data.head(50).assign(y3=lambda table: table["y3"].round(1))
    outcomes = [*study.outcomes[:2], Survival("y3", "event")]
    if model == "functional":
        data, outcomes[0] = data.assign(y1=(data["y1"] ** 2).round()), Count("y1")
    initial, ours = {}, architecture(model)

    def recorded(*args):
        initial.update(ours.initial(*args))
        return dict(initial)

    without_dropout = type(ours)(recorded, ours.forward, softplus=ours.softplus)
    monkeypatch.setattr(training, "architecture", lambda name: without_dropout)
    options = {"model": model, "train": 1, "seed": 1, "control": Control(epochs=8)}
    fit = fit_published(data, outcomes, "z", study.covariates, progress=False, **options)

    values = fit.features.transform(fit.sample.covariates)["values"]
    inputs = in_keras.sequences(model, values, data["z"].to_numpy())
    network = reference(in_keras, model, values.shape[1], initial["heads"].shape[1])
    give(network, initial)
    before = network(inputs).numpy()
    observed = [data[name] for name in ("y1", "y2", "y3", "event")]
    in_keras.train(network, getattr(in_keras, f"{model}_loss"), inputs, observed, epochs=8)
    expected = network(inputs).numpy()
    give(network, fit.ensembles[0].stack.weights)
    found = network(inputs).numpy()
    # The Cox loss has no slope in its intercept, so there Adam follows rounding errors.
    for output in (before, expected, found):
        output[:, 2] -= output[:, 2].mean()
    assert np.abs(expected - before).max() > 0.03
    np.testing.assert_allclose(found, expected, atol=1e-4)
