"""Height is not number: the reader guesses how the cells are split, and then sees."""

from dataclasses import replace

from dash.development.base_component import Component

from flowviz.analysis.missed import peaks_on
from flowviz.cytometry.sample import Sample
from flowviz.figures import palette
from flowviz.figures.captions import percent
from flowviz.figures.description import Mark
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import describe_surface
from flowviz.web.pages.learn.step import (
    LEARN,
    TENTHS,
    Controls,
    Scene,
    Step,
    curtain,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.sections import CONTOURS, DISPLAY
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

GUESSES = (5, 10, 25, 50, 75)
CLOSE = 0.05
FROM_THE_SIDE = {"x": 1.2, "y": -1.7, "z": 0.65}  # so that neither hill stands behind the other
PLASTER = tuple(zip((0, 0.004, 0.02, 0.06, 0.3, 1), palette.BLUES, strict=True))  # shows the pool’s edge


def panels() -> list[Component]:
    return [
        panel("mountain", "Crowding, drawn as height", kind="surface"),
        panel("by-height", "Lines at equal heights"),
        curtain("Make a guess to count the cells", **LEARN["guess"].equals(None).shows()),
        panel("by-cells", "Lines at equal numbers of cells", **LEARN["guess"].differs_from(None).shows()),
    ]


def controls() -> list[Component]:
    guesses = segments("learn-guess", {"auto": "?", **{guess: f"{guess} %" for guess in GUESSES}})
    return [field("The stained share is", guesses)]


def draw(sample: Sample, at: Controls) -> Scene:
    view, smoothed = opening_view(sample, parameters=TENTHS, style="lines")
    negative, stained = sorted(peaks_on(sample, view.plane), key=lambda found: found.location)
    tall, low = (smoothed.density.values.take(found.core).max() for found in (negative, stained))
    finding = (
        "What share of the cells is in the low, stained hill? Trust your eyes, and choose an answer below."
    )
    if at.guess is not None:
        verdict = "and you are right" if abs(at.guess / 100 - stained.share) < CLOSE else "but count them"
        finding = (
            f"You said {at.guess} %, {verdict}: {percent(stained.share)} are stained. The number of cells is "
            "a hill’s volume, and the eye judges height far better than volume."
        )
    scene = Scene(
        "Unstained cells are all alike, so they stack up like a monument. Stained cells vary, so they spread "
        f"out like a pool. Here the monument stands {tall / low:.0f} times as high as the pool.",
        finding,
        source_of(sample),
    )
    by_height, by_cells = (rule_map(rule, view, smoothed) for rule in ("density", "probability"))
    mountain = surface_figure(describe_surface(smoothed, []))
    mountain["layout"]["scene"]["camera"] |= {
        "eye": FROM_THE_SIDE,
        "center": {"x": -0.07, "y": -0.05, "z": -0.12},
    }
    mountain["data"][0] |= {"colorscale": PLASTER}
    scene.show("mountain", mountain, "Drag to turn it")
    pointer = Mark(*stained.location, "Stained", palette.ALERT)
    scene.show_map("by-height", replace(by_height, marks=(pointer,)), by_height.caption)
    if at.guess is not None:
        marks = (
            Mark(*negative.location, percent(1 - stained.share), palette.ACCENT),
            replace(pointer, label=percent(stained.share)),
        )
        scene.show_map("by-cells", replace(by_cells, marks=marks), by_cells.caption)
    return scene


def in_dashboard(_: Controls) -> Changes:
    return CONTOURS.set(rule="density", parameters=TENTHS, style="lines") | DISPLAY.set(height="density")


STEP = Step("Height is not number", "monument", panels, controls, ("guess",), draw, in_dashboard)
bind(Control("learn-guess", LEARN["guess"], "automatic"))
