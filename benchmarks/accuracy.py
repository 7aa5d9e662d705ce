"""The automatic estimates' error on known densities, beside fastKDE's and KDE-diffusion's.

Error is 100 · ∫|estimate − truth|. The random mixtures' seeds played no part in choosing any constant.
"""

from dataclasses import dataclass

import numpy as np

import flowviz
from benchmarks.mixtures import (
    KINDS,
    PLOT_FILLING,
    UNIT_SQUARE,
    Floats,
    Mixture,
    random_beta,
    random_mixture,
    random_overlap,
    reference_mixtures,
)
from benchmarks.peers import at_unit_centres, fast_kde, kde_diffusion
from flowviz.density.estimators import ESTIMATORS

SIZES = (3_000, 30_000)
SEEDS = range(1000, 1016)
DRAWS = 4  # at each size, from each population that fills the plot


@dataclass(frozen=True)
class Case:
    name: str
    n: int
    errors: dict[str, float]

    def ratio(self, estimator: str) -> float:
        return self.errors[estimator] / min(self.errors["fastKDE"], self.errors["KDE-diffusion"])


def measure(name: str, mixture: Mixture, n: int, rng: np.random.Generator) -> Case:
    points, truth = mixture.draw(rng, n), mixture.on_grid()
    unbounded = flowviz.estimate(points)
    estimates: dict[str, Floats] = {
        **{each: flowviz.estimate(points, each, bounds=UNIT_SQUARE).values for each in ESTIMATORS},
        "no bounds": at_unit_centres(unbounded.axes, unbounded.values),
        "fastKDE": fast_kde(points),
        "KDE-diffusion": kde_diffusion(points),
    }
    return Case(name, n, {each: 100 * np.abs(values - truth).mean() for each, values in estimates.items()})


def summary(cases: list[Case], estimator: str) -> str:
    ratios = np.array([case.ratio(estimator) for case in cases])
    return f"{np.exp(np.log(ratios).mean()):.2f} | {ratios.max():.2f} | {np.count_nonzero(ratios > 1)}"


def print_ratios(title: str, groups: dict[str, list[Case]]) -> None:
    print(f"| {title} | Cases | Ratio | Worst | Cases lost | Ratio, no bounds | Worst | Cases lost |")
    print("| --- " * 8 + "|")
    for name, cases in groups.items():
        if cases:
            print(f"| {name} | {len(cases)} | {summary(cases, 'adaptive')} | {summary(cases, 'no bounds')} |")


def broad_shapes() -> None:
    rng = np.random.default_rng(2025)
    groups = {
        name: [measure(name, mixture, n, rng) for n in SIZES for _ in range(DRAWS)]
        for name, mixture in PLOT_FILLING.items()
    }
    for name, make in {"random betas": random_beta, "overlapping normals": random_overlap}.items():
        groups[name] = [measure(name, make(seed), n, rng) for seed in SEEDS for n in SIZES]
    print()
    print_ratios("Broad shapes", groups)


def main() -> None:
    rng = np.random.default_rng(2024)
    known = reference_mixtures()
    groups = {"reference": [measure(name, known[name], n, rng) for name in known for n in SIZES]}
    for kind in KINDS:
        groups[kind] = [measure(kind, random_mixture(kind, seed), n, rng) for seed in SEEDS for n in SIZES]
    groups["all"] = [case for cases in groups.values() for case in cases]

    print_ratios("Mixtures", groups)

    print("\n| Estimator | " + "".join(f"{name} | " for name in known) + "Ratio, all cases |")
    print("| --- " * (len(known) + 2) + "|")
    for estimator in (*ESTIMATORS, "fastKDE", "KDE-diffusion"):
        pairs = [
            " / ".join(f"{case.errors[estimator]:.1f}" for case in groups["reference"] if case.name == name)
            for name in known
        ]
        overall = np.exp(np.mean([np.log(case.ratio(estimator)) for case in groups["all"]]))
        print(f"| {estimator} | " + "".join(f"{pair} | " for pair in pairs) + f"{overall:.2f} |")
    broad_shapes()


if __name__ == "__main__":
    main()
