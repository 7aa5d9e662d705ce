"""The events to look at when a judgement does not need them all."""

import numpy as np
from numpy.typing import NDArray


def spread_rows(n_events: int, most: int) -> slice | NDArray[np.intp]:
    """At most so many rows, in runs spread over the file, so that few of its pages are read."""
    if n_events <= most:
        return slice(None)
    runs = 200
    starts = np.linspace(0, n_events - most // runs, runs).astype(np.intp)
    return (starts[:, None] + np.arange(most // runs)).ravel()
