"""Gradient descent, for the tracker's filters and for the network of phases."""

import numpy as np


def descend(layers, gradients, steps, rate):
    """Adam with weight decay, and a rate that rises briefly and then falls to nothing.

    `gradients(layers)` gives the slopes of all weights and biases on a fresh batch, in order.
    """
    layers = [each._replace(weights=each.weights.copy(), bias=each.bias.copy()) for each in layers]
    values = [array for each in layers for array in (each.weights, each.bias)]
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    for step in range(1, steps + 1):
        now = rate * min(step / 100, 1 - step / steps)
        for value, slope, mean, square in zip(values, gradients(layers), means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / step) * (slope**2 - square)
            value -= now * (mean / (np.sqrt(square) + 1e-6) + 0.03 * value)
    return layers
