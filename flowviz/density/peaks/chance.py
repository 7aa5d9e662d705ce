"""From the evidence at one place to a p-value for the whole map."""

import math

LEVEL = 0.05


def whole_map_p(z: float, tries: float) -> float:
    """The chance that noise reaches `z` standard errors anywhere on a map.

    A smooth random field has about `tries · z · exp(-z² / 2)` summits above z (Adler, 1981). Each test's
    `tries` is set by simulation, so that the two tests together stay within the level.
    """
    z = max(z, 1.0)
    return -math.expm1(-tries * z * math.exp(-z * z / 2))
