"""What a comparison found, in a biologist's words. The two sides are called A and B."""

import math

from flowviz.analysis.differences import Compared
from flowviz.density.differences.finding import TOO_FEW_TUBES
from flowviz.density.differences.regions import Region

FEW_TUBES = 3  # in a group, with which only large changes stand out


def arrow(region: Region) -> str:
    return "↑" if region.ratio > 1 else "↓"


def fold_change(region: Region) -> str:
    """Such as "4.3-fold more in B"."""
    if region.ratio in (0, math.inf):
        return f"Only in {'B' if region.ratio else 'A'}"
    fold = max(region.ratio, 1 / region.ratio)
    decimals = 2 if fold < 1.2 else 1 if fold < 10 else 0
    return f"{fold:,.{decimals}f}-fold {'more' if region.ratio > 1 else 'fewer'} in B"


def cells_in(region: Region, side: int) -> str:
    """Such as "2.4 % of A (1,204 cells)"."""
    share, cells = 100 * region.shares[side], region.cells[side]
    decimals = max(1 - math.floor(math.log10(share)), 0) if share else 0
    return f"{share:.{decimals}f}\u00a0% of {'AB'[side]} ({cells:,}\u00a0cell{'s' * (cells != 1)})"


def chance(region: Region) -> str:
    # A simulated p-value cannot go below one over the number of draws.
    return f"p\u00a0{'≤' if region.p_value <= 0.005 else '='}\u00a0{region.p_value:.3f}"


def headline(compared: Compared) -> str:
    if compared.regions.too_few_tubes:
        return "Too few tubes to tell"
    count = len(compared.regions)
    return (
        f"{count} region{'s differ' if count > 1 else ' differs'}" if count else "No difference beyond chance"
    )


def meaning(compared: Compared) -> str:
    """What the result speaks of, and what it does not."""
    if compared.regions.too_few_tubes:
        return TOO_FEW_TUBES
    if compared.tubes == (1, 1):
        return (
            "This speaks of these two tubes, not of their treatments: with enough cells, any two tubes "
            "differ. To test a treatment, compare groups of replicates."
        )
    said = "A region must stand out from how much the tubes of a group vary."
    if (fewest := min(compared.tubes)) <= FEW_TUBES:
        return f"{said} With only {fewest} tubes in a group, a modest change can go unseen."
    return said


def method(compared: Compared) -> str:
    """For a figure's legend."""
    test = (
        "cells reshuffled between the two tubes"
        if compared.tubes == (1, 1)
        else "a moderated t statistic with the tube as the unit, against rotations and, given enough tubes, "
        "permutations of the tubes"
    )
    return (
        "Dots are the events of both sides. Outlines enclose where B has a larger (↑) or smaller (↓) share "
        f"of its cells than A, at 5 % for the whole map (Gaussian windows of four widths; {test})."
    )


def region_sentence(number: int, region: Region) -> str:
    change = fold_change(region).replace("Only", "only")
    return f"Region {number}: {change}, {cells_in(region, 0)} and {cells_in(region, 1)}, {chance(region)}."
