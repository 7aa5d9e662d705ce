"""Keeps the labels of marks clear of each other, since many modes can share one spot of a map."""

from functools import lru_cache

import numpy as np

NOMINAL_SIDE = 250  # pixels: a small map, so that the labels are clear on every larger one
CLEARANCE = 19
_TURNS = np.exp(1j * np.radians([45, 135, -45, -135, 0, 90, 180, -90, *np.arange(22.5, 360, 45)]))
_OFFSETS = np.concatenate([reach * _TURNS for reach in (26, 44, 62, 80)])  # the most wanted first


@lru_cache(maxsize=64)
def label_offsets(places: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    """For places in fractions of the plot, where each label goes, in pixels to the right and up."""
    points = np.array([complex(*place) for place in places]) * NOMINAL_SIDE
    labels: list[complex] = []
    for point in points:
        tried = point + _OFFSETS
        from_edge = NOMINAL_SIDE / 2 - _gaps(tried, np.array([(1 + 1j) * NOMINAL_SIDE / 2]))
        room = np.minimum(_gaps(tried, np.array(labels)), 1.5 * _gaps(tried, points))
        labels.append(tried[np.minimum(room, 2.5 * from_edge).clip(max=CLEARANCE).argmax()])
    return tuple((round(offset.real), round(offset.imag)) for offset in (labels - points).tolist())


def _gaps(tried: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """To the nearest that is taken, along the axis where they are further apart: labels are boxes."""
    apart = tried[:, None] - taken
    return np.asarray(np.maximum(abs(apart.real), abs(apart.imag)).min(axis=1, initial=np.inf))
