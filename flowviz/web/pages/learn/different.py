"""Two tubes that were treated alike still differ. Only replicates show what a treatment does."""

from dataclasses import replace
from functools import cache

from dash.development.base_component import Component

from flowviz.analysis.comparison import locked
from flowviz.analysis.settings import AxisSettings, Plane
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import simulated_sample
from flowviz.experiment import Tube
from flowviz.experiment.sides import Sides
from flowviz.figures import difference_wording as wording
from flowviz.figures.differences import Described, describe_differences
from flowviz.figures.screen.differences import difference_figure
from flowviz.web.pages.learn.step import LEARN, TENTHS, Controls, Scene, Step, opening_view, panel, rule_map
from flowviz.web.pairing import PAIRING
from flowviz.web.sections import COMPARE
from flowviz.web.storage.examples import STIMULATION
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

CHANNELS = ("FITC-A", "PE-A")  # CD4 and CD69
RESTING = ("A1", "B1", "C1")
# Without peptide the inhibitor does nothing, so rows D to F rest too.
WELLS = {
    "tubes": (("A1",), ("B1",)),
    "alike": (RESTING, ("D1", "E1", "F1")),
    "treated": (RESTING, ("A4", "B4", "C4")),
}


def panels() -> list[Component]:
    return [panel("side-a", "A"), panel("side-b", "B"), panel("differing", "Where B differs")]


def controls() -> list[Component]:
    titles = {
        "tubes": "Two resting tubes",
        "alike": "3 resting, 3 resting",
        "treated": "3 resting, 3 stimulated",
    }
    return [field("Compare", segments("learn-compared", titles))]


def _tubes(wells: tuple[str, ...]) -> list[Tube]:
    return [Tube(simulated_sample(f"stimulation-{well}"), well) for well in wells]


@cache
def _described(compared: str) -> Described:
    a, b = map(_tubes, WELLS[compared])
    x, y = (AxisSettings(channel=channel) for channel in CHANNELS)
    stimulated = _tubes(WELLS["treated"][1])  # whose axes suit all three comparisons
    plane = locked(Plane(x=x, y=y), stimulated[0].sample, stimulated)
    return describe_differences(Sides(("A", "B"), (a, b), replicated=len(a) > 1), plane)


def _finding(compared: str, described: Described) -> str:
    found = f"{wording.headline(described.compared)}."
    if compared == "tubes":
        return (
            f"{found} Yet nothing was done to either tube. Staining and handling alone are enough for that."
        )
    if compared == "alike":
        return f"{found} Three tubes a side show how much tubes vary anyway, and a region must exceed that."
    gained = max(described.compared.regions, key=lambda region: region.shares[1] - region.shares[0])
    return f"{found} CD69+ CD4 T cells: {wording.fold_change(gained)}. This now speaks of the treatment."


def draw(_: Sample, at: Controls) -> Scene:
    described = _described(at.compared)
    scene = Scene(
        "With thousands of cells, a test can tell almost any two tubes apart. To learn what a treatment "
        "does, count tubes, not cells. Only what exceeds chance is outlined: orange is more, blue fewer.",
        _finding(at.compared, described),
        f"Dose response (simulated), {sum(described.compared.events):,} cells",
    )
    for name, wells in zip(("side-a", "side-b"), WELLS[at.compared], strict=True):
        view, smoothed = opening_view(_tubes(wells)[0].sample, plane=described.plane, parameters=TENTHS)
        remark = f"Well {wells[0]}" + f", one of {len(wells)}" * (len(wells) > 1)
        scene.show_map(name, rule_map("probability", view, smoothed), remark)
    flat = described.plots()[0]
    scene.show("differing", difference_figure(replace(flat, note="", marks=())), flat.title)
    return scene


def in_dashboard(at: Controls) -> Changes:
    between = "tubes" if at.compared == "tubes" else "groups"
    return COMPARE.set(shown_as="differences") | PAIRING.set(between=between)


STEP = Step(
    "Is it different?",
    "stimulation-A1",
    panels,
    controls,
    ("compared",),
    draw,
    in_dashboard,
    "compare",
    example=STIMULATION,
    channels=CHANNELS,
)
bind(Control("learn-compared", LEARN["compared"]))
