"""Groups of tubes: their means and intervals, and tests between them. The tube is the replicate."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
import scipy

TEST_NAMES = {"welch": "Welch’s t test", "paired": "paired t test", "mann-whitney": "Mann–Whitney U test"}
INTERVAL_NAMES = {
    "confidence": "95 % confidence interval",
    "sd": "standard deviation",
    "sem": "standard error",
}


def half_interval(values: Sequence[float], kind: str) -> float | None:
    """How far an interval of this `kind` reaches to each side of the mean of `values`. One has none."""
    if len(values) < 2:
        return None
    deviation = float(np.std(values, ddof=1))
    error = deviation / math.sqrt(len(values))
    return {
        "sd": deviation,
        "sem": error,
        "confidence": error * float(scipy.special.stdtrit(len(values) - 1, 0.975)),
    }[kind]


def p_value(first: Sequence[float], second: Sequence[float], test: str) -> float | None:
    """Two-sided, or None where there are too few tubes or no spread to judge by.

    Args:
        first: One value for each tube of a group.
        second: The other group's. For the paired test, they are in the order of their partners.
        test: A key of `TEST_NAMES`.
    """
    from scipy import stats  # late, since the page starts without it

    if min(len(first), len(second)) < 2:
        return None
    if test == "mann-whitney":
        return float(stats.mannwhitneyu(first, second).pvalue)
    # With no spread at all, a t test would call any difference certain.
    if not (np.ptp(np.subtract(first, second)) if test == "paired" else np.ptp(first) + np.ptp(second)):
        return None
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one group may be constant
        if test == "paired":
            return float(stats.ttest_rel(first, second).pvalue)
        return float(stats.ttest_ind(first, second, equal_var=False).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """`p_values` adjusted for their number by Holm's (1979) step-down method, in the same order."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, adjusted.clip(max=1)))
