"""How many of a fault's events are flagged, and how many of a clean run's. All runs are simulated.

python -m benchmarks.runs [first seed] [runs for each row]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from benchmarks.report import table
from flowviz.cytometry.runs.steadiness import check_run, flagged_in
from flowviz.cytometry.sample import Sample

Floats = NDArray[np.float64]
SECONDS = 100.0


@dataclass(frozen=True)
class Setup:
    events: int = 30_000
    flow: Callable[[Floats], Floats] = np.ones_like  # the relative rate at each second
    tick: float = 0.01
    lasts: float = 1.5
    rate: float = 0.4  # during the fault
    dimming: float = 1.0  # of the signals during the fault
    wraps_at: int | None = None
    shuffled: bool = False


def simulate(setup: Setup, seed: int, faulty: bool = True) -> tuple[Sample, NDArray[np.bool_]]:
    """A run, and which of its events passed during the fault."""
    rng = np.random.default_rng(seed)
    start = rng.uniform(12, SECONDS - 5 - setup.lasts) if faulty else np.inf
    grid = np.linspace(0, SECONDS, 20_001)
    passed = np.cumsum(
        setup.flow(grid) * np.where((grid >= start) & (grid < start + setup.lasts), setup.rate, 1)
    )
    times = np.interp(np.sort(rng.uniform(0, passed[-1], setup.events)), passed, grid)
    during = (times >= start) & (times < start + setup.lasts)
    signals = np.exp(
        rng.normal(8, 0.3, (setup.events, 4)) + [0, 0, 2, 3] * (rng.random((setup.events, 4)) < 0.3)
    )
    signals[during] *= setup.dimming
    ticks = np.floor(times / setup.tick) % (setup.wraps_at or np.inf)
    order = rng.permutation(setup.events) if setup.shuffled else slice(None)
    names = ["FSC-A", "SSC-A", "FITC-A", "PE-A", "Time"]
    sample = Sample.from_array(np.column_stack([signals, ticks])[order], names, simulated=True)
    return replace(sample, keywords=MappingProxyType({"$TIMESTEP": str(setup.tick)})), during[order]


SETUPS = {
    "1.5 s at 40 %, 30,000 events": Setup(),
    "100,000 events": Setup(events=100_000),
    "10,000 events": Setup(events=10_000),
    "5,000 events": Setup(events=5000),
    "The rate falls slowly to a third": Setup(flow=lambda t: 3 ** (-t / SECONDS)),
    "The rate swings by 25 %": Setup(flow=lambda t: 1 + 0.25 * np.sin(t / 6)),
    "A start-up gap of 8 s": Setup(flow=lambda t: np.where(t < 8, 0.002, 1)),
    "A clock that ticks once a second": Setup(tick=1.0),
    "A clock that wraps": Setup(tick=0.001, wraps_at=16_384),
    "Shuffled events": Setup(shuffled=True),
    "A clog of 20 s at 30 %": Setup(lasts=20, rate=0.3),
    "A burst of 0.5 s at 300 %": Setup(lasts=0.5, rate=3),
    "Signals 30 % dimmer for 1.5 s": Setup(rate=1, dimming=0.7),
}
# These were added after the method's constants were fixed.
HELD_OUT = {
    "A pump that pulses by 30 %": Setup(flow=lambda t: 1 + 0.3 * np.sin(4 * t)),
    "The rate doubles half-way": Setup(flow=lambda t: np.where(t < 50, 1, 2)),
    "The rate rises and falls again": Setup(flow=lambda t: 0.6 + np.sin(np.pi * t / SECONDS) / 2),
    "A clog of 4 s at 10 %, ticks of 0.2 s": Setup(lasts=4, rate=0.1, tick=0.2),
}


def _row(name: str, setup: Setup, seeds: range) -> list[object]:
    caught, beside, clean = [], [], []
    for seed in seeds:
        sample, during = simulate(setup, seed)
        flagged = flagged_in(sample, check_run(sample))
        caught.append(flagged[during].mean())
        beside.append(flagged[~during].mean())
        sample, _ = simulate(setup, seed, faulty=False)
        clean.append(check_run(sample).flagged_events / setup.events)
    shares = (f"{100 * np.mean(each):.2f}" for each in (caught, beside, clean))
    return [name, np.count_nonzero(caught), *shares, np.count_nonzero(clean)]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or (1000, 40))
    header = ["Run", f"Found, of {count}", "Fault's events flagged, %", "Other events, %", "A clean run's, %"]
    rows = (_row(name, setup, range(first, first + count)) for name, setup in (SETUPS | HELD_OUT).items())
    table([*header, "Clean runs flagged"], rows)
