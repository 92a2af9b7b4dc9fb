import numpy as np
from sklearn.neural_network import MLPRegressor

from gapfill_gui.common.layers import Dense, feed_forward


def test_both_ways_of_storing_a_bias_give_one_layer():
    rng = np.random.default_rng(0)
    rows, inputs = rng.normal(size=(4, 2)), rng.normal(size=(5, 6, 3))
    stacked = Dense.from_stacked(rows)
    named = Dense.named(stacked.as_weights("hidden"), "hidden")
    expected = np.concatenate([inputs, np.ones((5, 6, 1))], axis=2) @ rows
    assert np.allclose(stacked(inputs), expected)
    assert np.allclose(named(inputs), expected)


def test_a_perceptron_predicts_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(20, 3))
    model = MLPRegressor(hidden_layer_sizes=(5, 4), random_state=0)
    model.partial_fit(inputs, rng.normal(size=20))
    layers = list(map(Dense, model.coefs_, model.intercepts_))
    assert np.allclose(feed_forward(layers, inputs)[:, 0], model.predict(inputs))
