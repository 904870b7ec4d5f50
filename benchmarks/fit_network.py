"""Fit the network of phases on simulated gesturers. It needs no recordings, and takes some minutes.

python benchmarks/fit_network.py -o recognizer/elan_strokes/learning/network.json
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.special import expit

from descent import descend
from elan_strokes.learning.network import UNITS, Layer, inputs_of
from elan_strokes.learning.targets import PARTS
from elan_strokes.signals.channels import ARMS, describe
from elan_strokes.tracking.tracks import STEP_MS, to_mask
from prior_material import whole_gestures
from simulation import simulate

_GESTURERS, _SAMPLES = 1500, 1500
_STEPS, _RATE, _BATCH, _EXCERPT, _MARGIN = 9000, 4e-3, 16, 200, 10
_CHANNELS, _SPACINGS = 48, (1, 2, 4, 8, 16)
"""Together the layers see 1.3 s each way."""
_USUAL_LAG, _EDGE_BLUR = 1.5, 1.2
"""Samples. Annotators trail the movement, and so do the priors that the network is added to."""
_OTHER_PHASES = ("preparation", "hold", "retraction", "rest")
"""Learning these too helps it to tell them from strokes. Their outputs are not kept."""
_WORTH = np.array([1] * 3 + [0.5] * 3 + [0.3] * 4, np.float32)
_WORTH_IF_TRUE = np.array([1.5, 6, 6, 1, 6, 6, 1, 1, 1, 1], np.float32)
"""Of each output, and of its true moments. Edges are rare."""
_LOST_SIGNALS, _LOST_CHANNELS, _SIGNAL_SHIFT = 0.12, 0.2, 0.15
"""So that it leans on nothing that may be peculiar to the simulation."""


def example(seed):
    """(time, signal) and (time, output)."""
    person, phases = simulate(seed, _SAMPLES)
    signals, times = describe(person, "both"), np.arange(_SAMPLES)[:, None]
    spans = {name: [each for each in phases if each.label == name] for name in ("stroke", *_OTHER_PHASES)}

    def edges(spans):
        return np.array([(span.start, span.end) for span in spans]).reshape(-1, 2) / STEP_MS + _USUAL_LAG

    def inside(spans):
        return to_mask(edges(spans).round().astype(int).clip(0, _SAMPLES), _SAMPLES)

    def parts(spans):
        distances = abs(times[..., None] - edges(spans)).min(axis=1, initial=10)
        return np.column_stack([inside(spans), np.exp(-0.5 * (distances / _EDGE_BLUR) ** 2)])

    outputs = [
        parts(spans["stroke"]),
        parts(whole_gestures(phases)),
        *(inside(spans[n]) for n in _OTHER_PHASES),
    ]
    return inputs_of(signals), np.column_stack(outputs).astype(np.float32)


def new_layers(rng):
    def new(inputs, outputs, spacing):
        weights = rng.normal(0, 0.6 / np.sqrt(3 * inputs), (3, inputs, outputs))
        return Layer(weights.astype(np.float32), np.zeros(outputs, np.float32), spacing)

    around = [new(_CHANNELS, _CHANNELS, spacing) for spacing in _SPACINGS]
    return [new(len(ARMS), _CHANNELS, 1), *around, new(_CHANNELS, len(_WORTH), 1)]


def gradients(layers, x, y, rng):
    """Runs as `Network` does, with channels dropped, and then backwards from the weighted log loss."""
    hidden, inputs, gates = layers[0].respond(x), [x], []
    for layer in layers[1:]:
        lost = _LOST_CHANNELS * (layer is not layers[-1])
        gates.append((hidden > 0) * np.float32((rng.random((len(x), 1, _CHANNELS)) >= lost) / (1 - lost)))
        inputs.append(hidden * gates[-1])
        response = layer.respond(inputs[-1])
        hidden = response if layer is layers[-1] else hidden + response
    slope = _WORTH * (expit(hidden) * (1 - y + _WORTH_IF_TRUE * y) - _WORTH_IF_TRUE * y) / (len(x) * _EXCERPT)
    slope[:, :_MARGIN] = slope[:, -_MARGIN:] = 0
    slopes = []
    for layer, seen, gate in zip(layers[::-1], inputs[::-1], [*gates[::-1], None], strict=True):
        by = layer.spacing
        pairs = (seen[:, :-by], slope[:, by:]), (seen, slope), (seen[:, by:], slope[:, :-by])
        of_weights = [(values.swapaxes(1, 2) @ slopes_there).sum(axis=0) for values, slopes_there in pairs]
        slopes = [np.array(of_weights), slope.sum(axis=(0, 1)), *slopes]
        if gate is not None:
            back = layer._replace(weights=layer.weights[::-1].swapaxes(1, 2), bias=np.float32(0))
            slope = gate * back.respond(slope) + (0 if layer is layers[-1] else slope)
    return slopes


def fit(seed):
    rng = np.random.default_rng(seed)
    xs, ys = map(np.array, zip(*(example((seed, each)) for each in range(_GESTURERS)), strict=True))

    def on_a_batch(layers):
        who = rng.integers(_GESTURERS, size=(_BATCH, 1))
        when = rng.integers(_SAMPLES - _EXCERPT, size=(_BATCH, 1)) + np.arange(_EXCERPT)
        shape = _BATCH, 1, len(ARMS)
        x = xs[who, when] * (rng.random(shape) > _LOST_SIGNALS) + rng.normal(0, _SIGNAL_SHIFT, shape)
        return gradients(layers, x.astype(np.float32), ys[who, when], rng)

    *layers, last = descend(new_layers(rng), on_a_batch, _STEPS, _RATE)
    kept = len(UNITS) * len(PARTS)
    return [*layers, last._replace(weights=last.weights[..., :kept], bias=last.bias[:kept])]


def as_json(layers):
    """One layer a line."""

    def spell(layer):
        weights, bias = (each.astype(float).round(3).tolist() for each in (layer.weights, layer.bias))
        return json.dumps({"spacing": layer.spacing, "bias": bias, "weights": weights}, separators=(",", ":"))

    about = "Fitted by benchmarks/fit_network.py, on simulated movement alone."
    return f'{{\n"about": "{about}",\n"layers": [\n' + ",\n".join(map(spell, layers)) + "\n]\n}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.output.write_text(as_json(fit(arguments.seed)), encoding="utf-8")


if __name__ == "__main__":
    main()
