"""Moore and Kautz's monument and pool: a tight negative peak, and as many stained cells spread wide."""

from flowviz.cytometry.simulated.cytometer import CellType, Detectors, Experiment

MONUMENT = Experiment(
    title="Monument and pool",
    n_events=50_000,
    seed=555,
    dyes={"CD69": "FITC-A", "CD25": "PE-A"},
    spills={("CD69", "CD25"): 0.11, ("CD25", "CD69"): 0.01},
    detectors=Detectors(electronic_noise=17, units_per_photon=1.2),
    populations=(
        CellType("Negative", 0.5, {"CD69": (105, 0.18), "CD25": (100, 0.18)}),
        CellType("Stained", 0.5, {"CD69": (6500, 1.0), "CD25": (5200, 1.05)}),
    ),
)
