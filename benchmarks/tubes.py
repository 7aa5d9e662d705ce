"""Simulated FCS files of any size: a 12-marker blood panel, with more stains on request."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from flowviz.cytometry.simulated import EXPERIMENTS
from flowviz.cytometry.simulated.cytometer import acquire
from tests.fcs_writer import spillover_keyword, write_fcs

PIECE = 250_000


def write_tube(path: Path, n_events: int, n_channels: int = 14, seed: int = 0) -> Path:
    """Every stain spills a little into every other, as in the matrices that instruments write."""
    events = np.empty((n_events, n_channels), np.float32)
    rng = np.random.default_rng(seed)
    stains = n_channels - 2
    spill = np.eye(stains) + rng.uniform(0, 0.02, (stains, stains)) * (1 - np.eye(stains))
    for start in range(0, n_events, PIECE):
        size = min(PIECE, n_events - start)
        panel = acquire(replace(EXPERIMENTS["blood"], n_events=size, seed=seed * 1000 + start // PIECE + 1))
        true = panel.columns(panel.channels)[:, :n_channels]
        true = np.hstack([true, rng.lognormal(5, 1.5, (size, n_channels - true.shape[1]))])
        events[start : start + size] = np.hstack([true[:, :2], true[:, 2:] @ spill])
    known = panel.channels[:n_channels]
    names = [channel.name for channel in known] + [f"Extra {i}-A" for i in range(len(known), n_channels)]
    labels = [channel.label for channel in known] + [""] * (n_channels - len(known))
    return write_fcs(path, events, names, labels, {"$SPILLOVER": spillover_keyword(names[2:], spill)})


def write_wells(folder: Path, count: int, n_events: int) -> list[Path]:
    """Copies of four tubes, since simulating hundreds would take longer than the benchmark."""
    kinds = [write_tube(folder / "kind.fcs", n_events, seed=seed).read_bytes() for seed in range(4)]
    paths = [folder / f"well-{number}.fcs" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(kinds[number % 4] + b"%08d" % number)  # or they would be left out as copies
    return paths
