"""The centre, spread and tilt of a group of events, undisturbed by its outliers."""

from dataclasses import dataclass

import numpy as np

from flowviz.density.modes.dips import Singles

_EVENTS_FOR_QUARTILES = 1000
_FLAT_VARIANCE = 1e-5
_SMALLEST_SCALE = 1e-7


@dataclass(frozen=True)
class Ellipsoid:
    centre: Singles
    scale: Singles
    """Each variable's standard deviation."""
    axes: Singles
    """(k, d): the principal axes of the scaled variables, longest first, without the flat ones."""
    lengths: Singles
    weights: Singles
    """What each fitted event counted for: 1, or less for a far one."""

    def standardise(self, events: Singles) -> Singles:
        return (events - self.centre[:, None]) / self.scale[:, None]


def fit_ellipsoid(events: Singles) -> Ellipsoid:
    """Fit events (d, n), with the pull of each limited to that of an event at twice the usual distance."""
    dimensions, count = events.shape
    few = np.sort(events[:, :: count // _EVENTS_FOR_QUARTILES + 1], axis=1)
    low, middle, high = (few[:, int(share * few.shape[1])] for share in (0.1, 0.5, 0.9))
    rough_scale = np.maximum((high - low) / 2.56, _SMALLEST_SCALE)
    scaled = (events - middle[:, None]) / rough_scale[:, None]
    limit = np.float32(4 * dimensions + 8)
    weights = (limit / np.maximum(squared_lengths(scaled), limit)).astype(np.float32)

    mean = scaled @ weights / weights.sum()
    scaled -= mean[:, None]
    scaled *= np.sqrt(weights)
    covariance = (scaled @ scaled.T).astype(np.float64) / weights.sum() + 1e-12 * np.eye(dimensions)
    spread = np.sqrt(covariance.diagonal())
    variances, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    kept = np.flatnonzero(variances > _FLAT_VARIANCE)[::-1]
    return Ellipsoid(
        centre=middle + mean * rough_scale,
        scale=(spread * rough_scale).astype(np.float32),
        axes=vectors.T[kept].astype(np.float32),
        lengths=np.sqrt(variances[kept]).astype(np.float32),
        weights=weights,
    )


def squared_lengths(vectors: Singles) -> Singles:
    lengths: Singles = np.einsum("ij,ij->j", vectors, vectors)
    return lengths
