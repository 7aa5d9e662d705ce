"""From the evidence at one place to a p-value for the whole map."""

import math

LEVEL = 0.05
# A peak that another tube has shown is looked for in one place only, which leaves chance far fewer tries.
LEVEL_AT_A_PLACE = 0.5  # for the whole map
SAME_PLACE = 0.06  # of the axes


def whole_map_p(z: float, tries: float) -> float:
    """The chance that noise reaches `z` standard errors anywhere on a map.

    A smooth random field has about `tries · z · exp(-z² / 2)` summits above z (Adler, 1981). Each test's
    `tries` is set by simulation, so that the two tests together stay within the level.
    """
    z = max(z, 1.0)
    return -math.expm1(-tries * z * math.exp(-z * z / 2))
