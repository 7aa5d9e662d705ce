"""What parts modes that have the same signs, so that no two share a description."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def with_contrasts(
    signs: Sequence[Sequence[str]], quartiles: NDArray[np.float64], medians: NDArray[np.float64]
) -> list[tuple[str, ...]]:
    """Signs such as "+ higher", where modes are otherwise alike.

    Alike modes are split in two at the widest gap between their medians on any marker, measured in their own
    spreads, until each is alone. A marker that splits the same modes again gives their medians instead.

    Args:
        signs: Indexed [mode, marker].
        quartiles: The lower, middle and upper ones along each marker's scale, as [3, mode, marker].
        medians: In original units, as [mode, marker].
    """
    alike = defaultdict(list)
    for mode, own in enumerate(signs):
        alike[tuple(own)].append(mode)
    told = [list(own) for own in signs]
    groups = [np.array(modes) for modes in alike.values()]
    while groups:
        if len(group := groups.pop()) == 1:
            continue
        lower, middle, upper = quartiles[:, group]
        gaps = np.diff(np.sort(middle, axis=0), axis=0) / ((upper - lower).mean(axis=0) + 1e-9)
        if not gaps.any():
            continue
        below, marker = np.unravel_index(gaps.argmax(), gaps.shape)
        halves = np.split(group[middle[:, marker].argsort()], [below + 1])
        for half, word in zip(halves, ("lower", "higher"), strict=True):
            for mode in half:
                sign, again = signs[mode][marker], told[mode][marker] != signs[mode][marker]
                told[mode][marker] = f"{sign} {_about(medians.item(mode, int(marker))) if again else word}"
        groups += halves
    times = Counter(map(tuple, told))
    for mode, words in enumerate(told):
        if times[tuple(words)] > 1:  # their medians agree on every marker, as those of nested shapes can
            words[0] += f" #{mode + 1}"
    return [tuple(words) for words in told]


def _about(median: float) -> str:
    return f"≈{median:,.0f}" if abs(median) >= 100 else f"≈{median:.3g}"
