"""What is said about a statistic against a condition: its legend, and the numbers behind it."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from flowviz.analysis.dose_response import DoseResponse, NoFit
from flowviz.analysis.replicates import INTERVAL_NAMES, TEST_NAMES
from flowviz.experiment.definitions import ConditionPlot
from flowviz.experiment.groups import Comparison, Groups
from flowviz.figures.result_description import ALL_TUBES
from flowviz.figures.result_wording import listed, number, span
from flowviz.io.spreadsheet import plain_numbers

Fits = Mapping[str, DoseResponse | NoFit]

STRAYS = "the means stray from the curve by more than replicates explain, so the interval is too narrow"
REPLICATES, FITS, TESTS = "Replicates", "Fits", "Tests"  # the titles of the tables


def stars(p: float | None) -> str:
    return "" if p is None else "*" * sum(p < level for level in (0.05, 0.01, 0.001))


def brief_fit(fit: DoseResponse | NoFit, unit: str) -> str:
    if isinstance(fit, NoFit):
        return "no EC50"
    low, high = map(number, fit.interval)
    name = "EC50" if fit.end > fit.start else "IC50"
    return f"{name} {number(fit.ec50)}{f' {unit}' * bool(unit)} (95 % CI {low} to {high})"


def point_sentences(plot: ConditionPlot, sizes: Sequence[int], interval: str, broken: bool) -> list[str]:
    said = ["Each point is one tube."]
    if max(sizes) > 1:
        mean = "geometric mean" if plot.log_values else "mean"
        said.append(f"Bars are each group’s {mean} and {INTERVAL_NAMES[interval]} (n = {span(sizes)} tubes).")
    return said + ["The dose axis is logarithmic, with a break to zero."] * broken


def fit_sentences(fits: Fits, unit: str) -> list[str]:
    said: list[str] = []
    refused: dict[str, list[str]] = {}
    for name, fit in fits.items():
        if isinstance(fit, NoFit):
            refused.setdefault(fit.reason, []).append(name)
        else:
            quality = f"Hill slope {number(fit.slope)}, R² {fit.r_squared:.3f}"
            quality += f"; {STRAYS}" * fit.strays
            said.append(f"{f'{name}: ' * (name != ALL_TUBES)}{brief_fit(fit, unit)}, {quality}.")
    if said:
        method = "four-parameter logistic fits by least squares, with profile-likelihood intervals"
        said.insert(0, f"Curves are {method}.")
    for reason, names in refused.items():
        said.append(f"No EC50{f' for {listed(names)}' * (len(names) < len(fits))}: {reason}.")
    return said + ["Dotted lines only join the means."] * bool(refused)


def test_sentences(plot: ConditionPlot, groups: Groups, tests: Sequence[Comparison]) -> list[str]:
    if plot.test == "none" or plot.x is None:
        return []
    made = [each for each in tests if each.p is not None]
    if not made:
        if tests and all(min(each.sizes) < 2 for each in tests):
            return ["There are too few tubes to compare groups: a test needs two or more in each."]
        return [
            f"No test was made: {'the tubes do not vary' if tests else 'there are no groups to compare'}."
        ]
    control = groups.control(plot)
    whom = {
        "along": f"Each group is compared with {plot.x} {control}",
        "across": f"At each {plot.x}, each {plot.split_by} is compared with {control}",
        "pairs": f"Every two values of {plot.x} are compared",
    }[plot.compare]
    whom += f" in the same {plot.split_by}" if plot.split_by and plot.compare != "across" else ""
    how = f"a two-sided {TEST_NAMES[plot.test]}{' on logarithms' * plot.log_values}"
    how += f", paired by {plot.paired_by}" if plot.test == "paired" else ""
    corrected = (
        f"Holm’s correction for {len(made)} comparisons"
        if len(made) > 1
        else "no correction for one comparison"
    )
    said = [f"{whom} by {how}, with tubes as the replicates and {corrected}."]
    significant = any(stars(each.adjusted) for each in made)
    said.append("* p < 0.05, ** p < 0.01, *** p < 0.001." if significant else "None has p < 0.05.")
    if (fewest := min(min(each.sizes) for each in made)) < (4 if plot.test == "mann-whitney" else 3):
        said.append(f"With only {fewest} tubes in a group, there are too few for the test to find much.")
    if len(made) < len(tests):
        said.append(f"Not tested, for too few tubes or no spread: {len(tests) - len(made)} of {len(tests)}.")
    return said


def tables(
    plot: ConditionPlot,
    groups: Groups,
    fits: Fits,
    tests: Sequence[Comparison],
    doses: Mapping[str, float] | None,
) -> dict[str, list[list[object]]]:
    found = {REPLICATES: _replicates(plot, groups, doses)}
    if fits:
        headings = [
            "EC50",
            "95 % low",
            "95 % high",
            "Hill slope",
            "Low-dose plateau",
            "High-dose plateau",
            "R²",
        ]
        found[FITS] = [[plot.split_by or "Tubes", *headings, "Note"]]
        for name, fit in fits.items():
            if isinstance(fit, NoFit):
                found[FITS].append([name, *[None] * len(headings), f"No EC50: {fit.reason}."])
            else:
                found[FITS].append(
                    [
                        name,
                        fit.ec50,
                        *fit.interval,
                        fit.slope,
                        fit.start,
                        fit.end,
                        fit.r_squared,
                        STRAYS * fit.strays,
                    ]
                )
    if any(each.p is not None for each in tests):
        found[TESTS] = [["Group", "Compared with", "Tubes", "Difference of means", "p", "Adjusted p"]]
        for each in tests:
            sizes = f"{each.sizes[1]} and {each.sizes[0]}"
            found[TESTS].append(
                [
                    ", ".join(each.second) if plot.split_by else each.second[1],
                    each.first[0 if plot.compare == "across" else 1],
                    sizes,
                    each.difference,
                    each.p,
                    each.adjusted,
                ]
            )
    return found


def _replicates(plot: ConditionPlot, groups: Groups, doses: Mapping[str, float] | None) -> list[list[object]]:
    """As Prism lays them out: a column for each group or, with doses or series, replicates side by side."""
    if not (doses or plot.split_by) and plot.x:
        columns = [groups.values((ALL_TUBES, x)) for x in groups.along]
        return [list(groups.along), *map(list, zip_longest(*columns))]
    most = max(map(len, groups.rows.values()))
    along = [doses[x] for x in groups.along] if doses else plain_numbers(groups.along)
    rows: list[list[object]] = [[plot.x or "Sample", *(name for name in groups.series for _ in range(most))]]
    for x, shown in zip(groups.along, along, strict=True):
        padded = ([*groups.values((name, x)), *[None] * most][:most] for name in groups.series)
        rows.append([shown, *(value for values in padded for value in values)])
    return rows
