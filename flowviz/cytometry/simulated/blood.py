"""Human blood: a 12-marker panel, purified T cells, and lymphocytes stained for three lineages."""

from flowviz.cytometry.simulated.cytometer import CellType, Experiment

_LYMPHOCYTE = {"FSC-A": (70000, 0.12), "SSC-A": (21000, 0.2), "CD45": (24000, 0.22)}
_T = {**_LYMPHOCYTE, "CD3": (14000, 0.35)}
_HELPER = {**_T, "CD4": (11000, 0.3)}
_CYTOTOXIC = {**_T, "CD8": (21000, 0.45)}
_NAIVE = {"CD45RA": (17000, 0.4), "CD27": (7000, 0.35), "CD38": (1300, 0.5)}
_MEMORY = {"CD45RA": (260, 0.7), "CD27": (5200, 0.5)}
_B = {**_LYMPHOCYTE, "CD19": (7500, 0.35), "HLA-DR": (15000, 0.45), "CD45RA": (22000, 0.35)}
_NK = {**_LYMPHOCYTE, "CD56": (4800, 0.5), "CD16": (15000, 0.5), "CD45RA": (16000, 0.45), "CD38": (3800, 0.5)}
_MONOCYTE = {
    "FSC-A": (112000, 0.12),
    "SSC-A": (58000, 0.2),
    "CD45": (14000, 0.25),
    "CD4": (1300, 0.35),
    "CD8": (110, 0.5),
    "HLA-DR": (9500, 0.55),
}
_GRANULOCYTE = {"FSC-A": (104000, 0.14), "SSC-A": (138000, 0.18), "CD45": (4600, 0.3)}

BLOOD = Experiment(
    title="Blood, 12 markers",
    n_events=50_000,
    seed=12,
    dyes={
        "CD3": "BV421-A",
        "CD4": "FITC-A",
        "CD8": "APC-A",
        "CD14": "PerCP-Cy5.5-A",
        "CD19": "PE-Cy7-A",
        "CD56": "PE-A",
        "CD16": "BV605-A",
        "CD45": "BV510-A",
        "CD45RA": "APC-H7-A",
        "CD27": "BV711-A",
        "CD38": "BUV395-A",
        "HLA-DR": "BV786-A",
    },
    spills={
        ("CD3", "CD45"): 0.08,
        ("CD45", "CD16"): 0.21,
        ("CD4", "CD56"): 0.13,
        ("CD56", "CD14"): 0.09,
        ("CD56", "CD16"): 0.06,
        ("CD14", "CD19"): 0.12,
        ("CD14", "CD27"): 0.17,
        ("CD8", "CD45RA"): 0.1,
        ("CD45RA", "CD8"): 0.04,
        ("CD45RA", "CD19"): 0.03,
        ("CD27", "HLA-DR"): 0.24,
    },
    populations=(
        CellType("Naive CD4 T cells", 0.16, {**_HELPER, **_NAIVE}),
        CellType("Memory CD4 T cells", 0.19, {**_HELPER, **_MEMORY}),
        CellType("Naive CD8 T cells", 0.1, {**_CYTOTOXIC, **_NAIVE}),
        CellType("Memory CD8 T cells", 0.08, {**_CYTOTOXIC, **_MEMORY}),
        CellType("B cells", 0.09, {**_B, "CD38": (2100, 0.6)}),
        CellType("NK cells", 0.09, _NK),
        CellType("Classical monocytes", 0.15, {**_MONOCYTE, "CD14": (19000, 0.35), "CD38": (5200, 0.35)}),
        CellType("Non-classical monocytes", 0.02, {**_MONOCYTE, "CD14": (900, 0.6), "CD16": (12000, 0.45)}),
        CellType("Neutrophils", 0.12, {**_GRANULOCYTE, "CD16": (52000, 0.35), "CD14": (420, 0.5)}),
    ),
)

T_CELLS = Experiment(
    title="T cells",
    n_events=50_000,
    seed=48,
    dyes={"CD3": "BV421-A", "CD4": "FITC-A", "CD8": "PE-A"},
    spills={("CD4", "CD8"): 0.13, ("CD8", "CD4"): 0.015, ("CD3", "CD4"): 0.003},
    populations=(
        CellType("CD4 T cells", 0.58, _HELPER),
        CellType("CD8 T cells", 0.26, _CYTOTOXIC),
        CellType("CD8-dim T cells", 0.02, {**_T, "CD8": (6000, 0.8)}),
        CellType("Double-positive T cells", 0.06, {**_T, "CD4": (9000, 0.65), "CD8": (13000, 0.7)}),
        CellType("Double-negative T cells", 0.08, {**_T, "CD4": (45, 0.4), "CD8": (45, 0.4)}),
    ),
)

# Any two of these markers leave the fourth population hidden behind one of the other three.
LINEAGES = Experiment(
    title="Three lineages",
    n_events=20_000,
    seed=3,
    dyes={"CD3": "FITC-A", "CD19": "APC-A", "CD56": "PE-A"},
    spills={("CD3", "CD56"): 0.1, ("CD56", "CD3"): 0.015, ("CD56", "CD19"): 0.005},
    populations=(
        CellType("T cells", 0.42, {"CD3": (14000, 0.5)}),
        CellType("B cells", 0.24, {"CD19": (11000, 0.5)}),
        CellType("NK cells", 0.2, {"CD56": (9000, 0.55)}),
        CellType("Lineage-negative cells", 0.14, {}),
    ),
)
