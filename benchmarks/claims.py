"""Three claims of Moore and Kautz's chapter and Koch's slides, measured on simulated densities.

With a file name as its argument, it also draws the results there.
"""

import sys
from functools import partial, reduce

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

import flowviz
from benchmarks.estimates import milliseconds
from benchmarks.mixtures import UNIT_SQUARE, Floats, Mixture, random_mixture, reference_mixtures
from flowviz.density.binning.binned import bin_events
from flowviz.density.estimate import automatic_bandwidth
from flowviz.density.estimators import ESTIMATORS
from flowviz.density.polynomial import polynomial_histogram

SIZES = np.array([1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000])
BIAS_POWERS = {"histogram": 2, "gaussian": 4, "fophe": 4, "sophe": 6}  # p in the rate n^(-p / (d + p))
GRIDS = {1: 2048, 2: 512}  # fine, so that averaging over a cell hides little of a bin's own error
DRAWS = {1: 24, 2: 5}
FACTORS = 2 ** np.linspace(-0.5, 0.75, 6)
SAVING_AT = 3_000
SLIDES_EVENTS = 27_994

Curves = dict[str, Floats]  # an error for each of SIZES, by estimator


def least_squared_errors(ndim: int, n: int, rng: np.random.Generator) -> dict[str, float]:
    """Mean integrated squared error on a normal density, unclipped, at the best of a range of widths."""
    errors = {name: np.zeros(len(FACTORS)) for name in BIAS_POWERS}
    tried: dict[str, Floats] = {}
    for _ in range(DRAWS[ndim]):
        centres = rng.uniform(0.45, 0.55, ndim)  # so that no estimator is lucky in its bin edges
        binned = bin_events([rng.normal(c, 0.1, n) for c in centres], UNIT_SQUARE[:ndim], GRIDS[ndim])
        grid = binned.grid
        truth = reduce(np.multiply.outer, [stats.norm.pdf(grid.centres[0], c, 0.1) for c in centres])
        for name, sums in errors.items():
            if name not in tried:
                tried[name] = np.outer(FACTORS, automatic_bandwidth(binned, name)) * grid.size
            for i, widths in enumerate(tried[name].tolist()):
                values = ESTIMATORS[name].smooth(binned, tuple(widths)) / (binned.n_inside * grid.cell_volume)
                sums[i] += np.square(values - truth).mean()
    return {name: sums.min() / DRAWS[ndim] for name, sums in errors.items()}


def convergence(rng: np.random.Generator) -> dict[int, Curves]:
    print("| Estimator | d | Claimed slope | Fitted slope |\n| --- | --- | --- | --- |")
    curves = {}
    for ndim in GRIDS:
        rows = [least_squared_errors(ndim, n, rng) for n in SIZES]
        curves[ndim] = {name: np.array([row[name] for row in rows]) for name in BIAS_POWERS}
        for name, power in BIAS_POWERS.items():
            fit = stats.linregress(np.log(SIZES), np.log(curves[ndim][name]))
            print(f"| {name} | {ndim} | {-power / (ndim + power):.2f} | {fit.slope:.2f} ± {fit.stderr:.2f} |")
    return curves


def absolute_errors(mixture: Mixture, rng: np.random.Generator) -> Curves:
    truth = mixture.on_grid(GRIDS[2])
    curves = {name: np.zeros(len(SIZES)) for name in ("histogram", "gaussian", "adaptive")}
    for i, n in enumerate(SIZES):
        draws = 4 if n <= 10 * SAVING_AT else 1
        for _ in range(draws):
            points = mixture.draw(rng, n)
            for name, curve in curves.items():
                values = flowviz.estimate(points, name, bounds=UNIT_SQUARE, grid=GRIDS[2]).values
                curve[i] += 100 * np.abs(values - truth).mean() / draws
    return curves


def saving(curves: Curves, name: str) -> str:
    """How many times more events the histogram needs, for the error that `name` has at SAVING_AT."""
    goal, histogram = np.interp(SAVING_AT, SIZES, curves[name]), curves["histogram"]
    needed = np.exp(np.interp(np.log(goal), np.log(histogram[::-1]), np.log(SIZES[::-1])))
    return f"{'over ' * bool(goal < histogram[-1])}{needed / SAVING_AT:.1f}"


def savings(rng: np.random.Generator) -> Curves:
    print("\n| Mixture | Saving of the fixed Gaussian | Saving of the adaptive kernel |\n| --- | --- | --- |")
    mixtures = reference_mixtures() | {k: random_mixture(k, 1000) for k in ("skewed", "heavy-tailed")}
    results = {name: absolute_errors(mixture, rng) for name, mixture in mixtures.items()}
    results["geometric mean"] = {
        name: stats.gmean([curves[name] for curves in results.values()]) for name in results["skewed"]
    }
    for name, curves in results.items():
        print(f"| {name} | {saving(curves, 'gaussian')} | {saving(curves, 'adaptive')} |")
    return results["geometric mean"]


def direct_kernel(points: Floats, places: Floats, width: float) -> Floats:
    """One Gaussian for every pair of a point and a place."""
    x, y = np.ascontiguousarray(points.T) / width
    sums = [np.exp(-0.5 * np.minimum((x - u) ** 2 + (y - v) ** 2, 200)).sum() for u, v in places / width]
    return np.array(sums) / (2 * np.pi * width**2 * len(points))


def sophe_speed(rng: np.random.Generator) -> None:
    points = random_mixture("normal", 1000).draw(rng, SLIDES_EVENTS)
    kernel_width, bin_width = (flowviz.estimate(points, name).bandwidth[0] for name in ("gaussian", "sophe"))

    def sophe(places: Floats) -> Floats:
        return polynomial_histogram(points, bin_width)(places)

    grids = {f"{k} × {k} places": (np.indices((k, k)).reshape(2, -1).T + 0.5) / k for k in (32, 64, 128)}
    print("\n| Evaluated at | Direct kernel, ms | Sophe, ms | Ratio |\n| --- | --- | --- | --- |")
    for name, places in (grids | {"the events": points}).items():
        direct = milliseconds(partial(direct_kernel, points, places, kernel_width), repeats=1)
        binned = milliseconds(partial(sophe, places))
        print(f"| {name} | {direct:,.0f} | {binned:.1f} | {direct / binned:,.0f} |")


def draw(rates: dict[int, Curves], errors: Curves, path: str) -> None:
    colours = dict(
        zip((*BIAS_POWERS, "adaptive"), ("#777", "#0072B2", "#E69F00", "#CC79A7", "#009E73"), strict=True)
    )
    panels = [(f"Normal density, d = {ndim}", "mean integrated squared error", rates[ndim]) for ndim in rates]
    panels.append(("Mixtures, automatic widths", "100 × integrated absolute error", errors))
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for axes, (title, measure, curves) in zip(figure.subplots(1, 3), panels, strict=True):
        for name, curve in curves.items():
            axes.loglog(SIZES, curve, "o-", markersize=3, color=colours[name], label=ESTIMATORS[name].title)
        axes.set(title=title, xlabel="simulated events", ylabel=measure)
        axes.legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    rng = np.random.default_rng(0)
    rates, errors = convergence(rng), savings(rng)
    sophe_speed(rng)
    if len(sys.argv) > 1:
        draw(rates, errors, sys.argv[1])


if __name__ == "__main__":
    main()
