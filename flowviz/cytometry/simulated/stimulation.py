"""A simulated plate: T cells turn CD69 on with the dose of a peptide, less readily under an inhibitor."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from types import MappingProxyType

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.sample import ArrayEvents, Sample
from flowviz.cytometry.simulated.cytometer import CellType, Experiment, acquire

DOSES = (0, 1, 3, 10, 30, 100, 1000)  # nM
EC50 = {"Vehicle": 8.0, "Inhibitor": 60.0}  # nM, by treatment
REPLICATES = 3
RESTING, PLATEAU, HILL_SLOPE = 0.03, 0.78, 1.3  # the shares of CD69+ T cells, and the curve's steepness
DRIFTED_WELL = "B5"
DOSE = "Dose (nM)"

_DYES = {"CD3": "BV421-A", "CD4": "FITC-A", "CD69": "PE-A", "CD8": "APC-A"}
_SPILLS = {
    ("CD3", "CD4"): 0.012,
    ("CD4", "CD69"): 0.17,
    ("CD69", "CD4"): 0.015,
    ("CD69", "CD8"): 0.006,
    ("CD8", "CD69"): 0.003,
}
_DRIFT = {"CD3": 0.7, "CD4": 0.3}  # as after too little antibody
_LYMPHOCYTE = {"FSC-A": (76_000.0, 0.12), "SSC-A": (24_000.0, 0.2)}
_DEBRIS = {"FSC-A": (17_000.0, 0.4), "SSC-A": (9_000.0, 0.6)}
_MONOCYTE = {"FSC-A": (128_000.0, 0.14), "SSC-A": (74_000.0, 0.22)}
_STAINS = {"CD3": (11_000.0, 0.35), "CD4": (9_000.0, 0.28), "CD69": (6_500.0, 0.6), "CD8": (19_000.0, 0.4)}
_TIME_STEP = 0.01  # seconds
_EVENTS_PER_SECOND = 300


@dataclass(frozen=True)
class SimulatedTube:
    setup: Experiment
    conditions: Mapping[str, str]


def responding_share(treatment: str, dose: float) -> float:
    """The true share of T cells that are CD69+, before tube-to-tube variation."""
    return RESTING + (PLATEAU - RESTING) * float(
        dose**HILL_SLOPE / (dose**HILL_SLOPE + EC50[treatment] ** HILL_SLOPE)
    )


@cache
def stimulation_tubes() -> dict[str, SimulatedTube]:
    """The wells and then the controls, by name. No events are drawn until `run_tube`."""
    tubes: dict[str, SimulatedTube] = {}
    rng = np.random.default_rng(69)
    rows = zip("ABCDEF", product(EC50, range(1, REPLICATES + 1)), strict=True)
    for (row, (treatment, replicate)), (column, dose) in product(rows, enumerate(DOSES, start=1)):
        well = f"{row}{column}"
        share = responding_share(treatment, dose)
        odds = share / (1 - share) * rng.lognormal(0, 0.16)
        brightness = {
            name: rng.lognormal(0, 0.06 if name in _DYES else 0.02) for name in (*_LYMPHOCYTE, *_DYES)
        }
        brightness |= _DRIFT if well == DRIFTED_WELL else {}
        cells = _stained_cells(odds / (1 + odds), brightness, rng)
        setup = Experiment(well, int(rng.normal(12_000, 900)), 6900 + len(tubes), _DYES, cells, _SPILLS)
        conditions = {"Treatment": treatment, DOSE: str(dose), "Replicate": str(replicate), "Well": well}
        tubes[f"stimulation-{well}"] = SimulatedTube(setup, conditions)
    for marker in (*_DYES, None):
        title = f"Single stain {_DYES[marker].removesuffix('-A')}" if marker else "Unstained"
        stain = {marker: (2 * _STAINS[marker][0], 0.35)} if marker else {}
        cells = (
            CellType("Stained", 0.4, _LYMPHOCYTE | stain),
            CellType("Unstained", 0.5, _LYMPHOCYTE),
            CellType("Debris", 0.1, _DEBRIS),
        )
        setup = Experiment(title, 8_000, 6900 + len(tubes), _DYES, cells, _SPILLS)
        tubes[f"stimulation-{marker or 'unstained'}"] = SimulatedTube(setup, {"Control": title})
    return tubes


def run_tube(tube: SimulatedTube) -> Sample:
    """Its events, with the time at which each passed the laser as the last channel."""
    sample = acquire(tube.setup)
    gaps = np.random.default_rng([tube.setup.seed, 2]).exponential(1 / _EVENTS_PER_SECOND, sample.n_events)
    stored = sample.columns(range(len(sample.channels)), compensated=False)
    events = np.column_stack([stored, np.floor(gaps.cumsum() / _TIME_STEP)]).astype(np.float32, order="F")
    return replace(
        sample,
        events=ArrayEvents(events),
        channels=(*sample.channels, Channel(len(sample.channels), "Time", is_time=True)),
        keywords=MappingProxyType({"$CYT": "Simulated cytometer", "$TIMESTEP": str(_TIME_STEP)}),
    )


def _stained_cells(
    responding: float, brightness: Mapping[str, float], rng: np.random.Generator
) -> tuple[CellType, ...]:
    def cells(name: str, share: float, signals: Mapping[str, tuple[float, float]]) -> CellType:
        return CellType(name, share, {key: (at * brightness[key], sd) for key, (at, sd) in signals.items()})

    found = [
        cells("Other lymphocytes", rng.normal(0.2, 0.012), _LYMPHOCYTE),
        cells("Monocytes", rng.normal(0.08, 0.008), _MONOCYTE | {"CD4": (1_100.0, 0.45)}),
        cells("Debris", 0.1 * rng.lognormal(0, 0.25), _DEBRIS),
    ]
    for subset, share in (("CD4", rng.normal(0.4, 0.015)), ("CD8", rng.normal(0.22, 0.012))):
        resting = _LYMPHOCYTE | {marker: _STAINS[marker] for marker in ("CD3", subset)}
        found.append(cells(f"Resting {subset} T cells", share * (1 - responding), resting))
        found.append(
            cells(f"CD69+ {subset} T cells", share * responding, resting | {"CD69": _STAINS["CD69"]})
        )
    return tuple(found)
