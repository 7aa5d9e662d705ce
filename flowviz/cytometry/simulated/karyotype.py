"""A flow karyotype: human chromosomes stained with one dye that prefers AT and one that prefers GC."""

from flowviz.cytometry.simulated.cytometer import CellType, Detectors, Experiment

# Approximate length in megabases, and percentage of GC.
_CHROMOSOMES = {
    "1": (248, 41.7), "2": (242, 40.2), "3": (198, 39.7), "4": (190, 38.2), "5": (182, 39.5),
    "6": (171, 39.6), "7": (159, 40.7), "8": (145, 40.2), "9": (138, 41.3), "10": (134, 41.5),
    "11": (135, 41.5), "12": (133, 40.8), "13": (114, 38.5), "14": (107, 40.9), "15": (102, 42.0),
    "16": (90, 44.6), "17": (83, 45.3), "18": (80, 39.8), "19": (59, 47.9), "20": (64, 43.8),
    "21": (47, 40.9), "22": (51, 47.7), "X": (156, 39.5), "Y": (57, 39.0),
}  # fmt: skip
_AT_DYE, _GC_DYE = "Hoechst 33258", "Chromomycin A3"
_VARIATION = 0.017


def _chromosome(name: str, length: float, gc: float) -> CellType:
    # Each dye binds a run of bases, so its signal goes as a power of their share.
    signals = {
        _GC_DYE: (3.3 * length * (gc / 41) ** 2, _VARIATION),
        _AT_DYE: (3.4 * length * ((100 - gc) / 59) ** 3, _VARIATION),
    }
    return CellType(f"Chromosome {name}", 1 if name in ("X", "Y") else 2, signals)


KARYOTYPE = Experiment(
    title="Flow karyotype",
    n_events=80_000,
    seed=46,
    dyes={_GC_DYE: "FL1", _AT_DYE: "FL2"},
    detectors=Detectors(top=1024, electronic_noise=3, units_per_photon=0.03, keeps_negatives=False),
    populations=(
        *(_chromosome(name, *facts) for name, facts in _CHROMOSOMES.items()),
        *(
            CellType("Fragments", share, {_GC_DYE: (size, 0.2), _AT_DYE: (size, 0.2)})
            for size, share in (
                (45, 0.7),
                (62, 0.7),
                (85, 0.6),
                (120, 0.5),
                (170, 0.4),
                (240, 0.3),
                (340, 0.2),
            )
        ),
    ),
)
