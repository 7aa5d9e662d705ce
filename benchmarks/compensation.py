"""How true and how quick a matrix from controls is. The method was not tuned on these seeds."""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import flowviz
from benchmarks.report import table
from flowviz.analysis.cache import BUDGET, set_budget
from flowviz.cytometry.controls.checks import misalignment
from flowviz.cytometry.simulated.controls import TOP, TRAITS, SimulatedControls, simulate_controls
from flowviz.experiment.controls import controls_under

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SEEDS = range(3000, 3009)
CASES = {
    "With an unstained tube": {},
    "Without one": {"unstained": False},
    "Log amplifiers": {"log_amplified": True},
    "Scatter does not tell the cells apart": {"telling_scatter": False},
}


def difference_of_medians(controls: SimulatedControls) -> np.ndarray:
    """Events above the unstained tube's 99.9th percentile, or the top 0.3 %, less that tube."""
    names, rows = list(controls.stained), []
    blank = controls.unstained.columns(names)
    for at, sample in enumerate(controls.stained.values()):
        light = sample.columns(names)
        cut = min(np.quantile(blank[:, at], 0.999), np.quantile(light[:, at], 0.997))
        positives = light[(light[:, at] > cut) & (light.max(axis=1) < 0.95 * TOP)]
        gap = np.median(positives, axis=0) - np.median(blank, axis=0)
        rows.append(gap / gap[at])
    return np.array(rows)


def accuracy(unstained: bool = True, **traits: bool) -> list[str]:
    worst, usual, flagged = dict.fromkeys(TRAITS, 0.0), 0.0, 0
    for seed in SEEDS:
        controls = simulate_controls(seed, 6 + seed % 3 * 2, 50_000, **traits)
        found = flowviz.compute_spillover(
            list(controls.stained.values()), controls.unstained if unstained else None
        )
        errors = np.abs(found.to_frame().to_numpy() - controls.matrix).max(axis=1)
        flagged += int(np.isnan(errors).sum())
        for trait, error in zip(controls.traits, errors, strict=True):
            worst[trait] = float(np.fmax(worst[trait], error))
        usual = max(usual, np.abs(difference_of_medians(controls) - controls.matrix).max())
    return [*(f"{error:.4f}" for error in worst.values()), str(flagged), f"{usual:.3f}"]


def alignment(folder: Path) -> Iterator[list[str]]:
    computed = flowviz.compute_spillover(folder)
    under = controls_under(computed, computed.sound_matrix)
    for row, stain in under.stains.items():
        shares, deviations = misalignment(stain, row, under.unmixing)
        name = next(control.name for control in computed.controls if control.stain is stain)
        yield [name, f"{100 * np.abs(shares).max():.2f}", f"{np.abs(deviations).max():.2f}"]


def cpu_seconds(job: Callable[[], object]) -> str:
    times = []
    for _ in range(3):
        set_budget(BUDGET)  # empties the cache
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return f"{statistics.median(times):.2f}"


def speed() -> Iterator[list[str]]:
    controls = simulate_controls(2000, 15, 100_000)
    tubes = list(controls.stained.values())
    yield [
        "15 controls of 100,000 events",
        cpu_seconds(lambda: flowviz.compute_spillover(tubes, controls.unstained)),
    ]
    rng, names = np.random.default_rng(0), tuple(f"V{n}-A" for n in range(64))
    sample = flowviz.Sample.from_array(rng.random((1_000_000, 64), np.float32), names)
    spectra = tuple(map(tuple, rng.random((30, 64))))
    matrix = flowviz.NamedMatrix(names, spectra, tuple(f"Dye {n}" for n in range(30)))
    unmix = lambda: flowviz.compensate(sample, matrix).columns(["Dye 3", "Dye 7"])  # noqa: E731
    yield ["2 of 30 dyes from 1,000,000 events in 64 detectors", cpu_seconds(unmix)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # the tables count the flagged controls
    table(["Job", "CPU seconds"], speed())
    if DATA.is_dir():
        rows = [row for folder in ("activation/controls", "spectral") for row in alignment(DATA / folder)]
        table(["Real control", "Worst gap, % of the signal", "Worst gap, SD of the negatives"], rows)
    header = ["Worst coefficient, simulated", *TRAITS, "Flagged", "Difference of medians"]
    table(header, ([name, *accuracy(**case)] for name, case in CASES.items()))
