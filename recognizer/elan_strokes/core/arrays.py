"""Array types, and the few operations on evenly sampled signals that several layers use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]
Mask = NDArray[np.bool_]


def smooth(values: Array, sigma: float, order: int = 0) -> Array:
    """The Gaussian mean along time, or with `order` 1 its slope. `sigma` is in samples."""
    result: Array = ndimage.gaussian_filter1d(values, sigma, axis=0, order=order, mode="nearest", truncate=3)
    return result


def ahead(values: Array, steps: int) -> Array:
    """At each moment, the value that many samples later. The ends repeat."""
    return values.take(np.arange(len(values)) + steps, axis=0, mode="clip")


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    result: Array = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return result


def runs(mask: Mask) -> Array:
    """A row of (start, end) for each unbroken stretch of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def resample(times: Array, known_times: Array, values: Array, default: float = 0.0) -> Array:
    """Interpolate values of any shape along time, across NaN too. `default` stands in where none is known."""
    columns = values.reshape(len(values), int(np.prod(values.shape[1:])))
    result = np.full((len(times), columns.shape[1]), default, np.float32)
    for index, column in enumerate(columns.T):
        known = ~np.isnan(column)
        if known.any():
            result[:, index] = np.interp(times, known_times[known], column[known])
    return result.reshape(len(times), *values.shape[1:])


def means(values: Array, spans: Array) -> Array:
    """The mean over each row of (start, end), and 0 over an empty one."""
    sums = np.diff(np.append(0, values.cumsum(dtype=float))[spans])[:, 0]
    result: Array = sums / np.maximum(1, spans[:, 1] - spans[:, 0])
    return result
