"""“Is that bump real?”: the card that a click on a map opens (see bump-card.js)."""

from contextlib import suppress
from enum import auto
from typing import Any

import numpy as np
from dash import html

from flowviz.analysis.bumps import Finding, Point, band_near, bump_at, events_in, outline_of
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.projection import project
from flowviz.analysis.scatter_profile import ScatterProfile, scatter_profile
from flowviz.analysis.settings import Settings
from flowviz.density.peaks.finding import Peak
from flowviz.errors import FlowvizError
from flowviz.experiment.replicated_peaks import replication
from flowviz.figures.captions import percent
from flowviz.figures.screen.parts import node
from flowviz.figures.verdicts import cells_words, p_words, scatter_words, unbroken, verdict
from flowviz.web.panels.gates import draw_gate
from flowviz.web.sections import DISPLAY, GATING, MAP, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, region, tick
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes, Section

MOST_DOTS = 500  # of each colour, in the picture of scatter


class Probe(Settings):
    point: Point | None = None  # the card is open while there is one
    rule: str = "probability"  # of the map that was clicked
    band: bool = False


PROBE = Section("probe", Probe, stored=False)
_OPEN = PROBE["point"].differs_from(None)


class Id(Ids):
    BUMP_CARD = auto()
    BUMP_REGION = auto()
    BUMP_VERDICT = auto()
    BUMP_FACTS = auto()
    BUMP_REPLICATES = auto()
    BUMP_BAND = auto()
    BUMP_BAND_NOTE = auto()
    BUMP_GATE = auto()
    BUMP_NEXT = auto()
    BUMP_CLOSE = auto()
    BUMP_HINT = auto()


def hint_layout() -> html.Button:
    keys = "Click any bump on a map, or press Enter on a map to go from peak to peak."
    attributes = next_peak.on_click() | GATING["tool"].equals(None).shows()
    return button(
        "Is that bump real? Click it on a map", look="quiet", id=Id.BUMP_HINT, title=keys, **attributes
    )


def layout() -> html.Aside:
    close = button("✕", "Close (Esc)", "quiet", id=Id.BUMP_CLOSE, **PROBE.set(point=None).on_click())
    facts = [
        html.Div(id=Id.BUMP_VERDICT, role="status"),
        html.Dl(id=Id.BUMP_FACTS),
        html.Dl(id=Id.BUMP_REPLICATES),
        tick(Id.BUMP_BAND, "Show how sure the nearest contour is"),
        html.P(id=Id.BUMP_BAND_NOTE, className="note", **PROBE["band"].equals(True).shows()),
    ]
    commands = [
        button("Make it a gate", look="primary", id=Id.BUMP_GATE, **gate_bump.on_click()),
        button("Next peak", id=Id.BUMP_NEXT, **next_peak.on_click()),
    ]
    painters = [each.stores() for each in (judge_bump, count_replicates, draw_band)]
    named: dict[str, Any] = {"aria-label": "Is that bump real?", **_OPEN.shows()}
    return html.Aside(
        [close, region(Id.BUMP_REGION, facts), html.Footer(commands), *painters], id=Id.BUMP_CARD, **named
    )


def _point(tab: Tab) -> Point:
    point, axes = tab.read(PROBE).point, project(tab.sample, tab.plane).axes
    if point is None or not all(a.bounds[0] <= at <= a.bounds[1] for at, a in zip(point, axes, strict=True)):
        raise FlowvizError("Click a bump on one of the maps.")
    return point


def _finding(tab: Tab) -> Finding:
    return bump_at(tab.sample, tab.plane, _point(tab))


def _fact(name: str, *words: Json | str) -> list[Markup]:
    return [node("dt", name), node("dd", *(unbroken(w) if isinstance(w, str) else w for w in words))]


@painter([*PLANE, PROBE["point"]], _OPEN, region=Id.BUMP_REGION)
def judge_bump(tab: Tab) -> Painting:
    finding, projection = _finding(tab), project(tab.sample, tab.plane)
    heading, reason = verdict(finding)
    profile = scatter_profile(tab.sample, *events_in(tab.sample, tab.plane, finding.peak))
    chance = f"{p_words(finding.peak)}, allowing for a search of the whole map"
    facts = [
        *_fact("Cells", cells_words(finding, projection.share_in_view)),
        *_fact("Chance", chance),
        *_fact("Scatter", *_scatter_picture(profile), scatter_words(profile)),
    ]
    words: list[Markup] = [
        html.H3(heading, className="real" * finding.peak.is_real),
        html.P(unbroken(reason)),
    ]
    outline = {
        "ring": outline_of(finding.peak, projection.binned.grid).tolist(),
        "real": finding.peak.is_real,
    }
    return Painting(html={Id.BUMP_VERDICT: words, Id.BUMP_FACTS: facts}, data={"bump": outline})


def _scatter_picture(profile: ScatterProfile | None) -> list[Json]:
    if profile is None or len(profile.channels) < 2 or len(profile.theirs) == 0:
        return []
    groups = {"others": profile.others, "theirs": profile.theirs}
    shown = {name: values[:: len(values) // MOST_DOTS + 1] for name, values in groups.items()}
    low, high = np.percentile(np.vstack(list(shown.values())), [0, 98], axis=0)
    parts = [node("rect", svg=True, x=14, y=1, width=95, height=95)]
    for name, values in shown.items():
        places = ((values - low) / np.maximum(1.1 * (high - low), 1e-9)).clip(0, 1) * [91, -91] + [16, 94]
        dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in places)
        parts.append(node("path", svg=True, d=dots, className=name))
    parts.append(node("text", "Forward", svg=True, x=62, y=107))
    parts.append(node("text", "Side", svg=True, transform="translate(10 48) rotate(-90)"))
    label = "These cells in orange, among the others, on " + " and ".join(c.name for c in profile.channels)
    return [node("svg", node("title", label, svg=True), *parts, svg=True, viewBox="0 0 110 110", role="img")]


@painter([*PLANE, PROBE["point"]], _OPEN)
def count_replicates(tab: Tab) -> Painting:
    """Apart from the verdict, which should not wait for other tubes to be read."""
    words = ""
    with suppress(FlowvizError):  # the verdict says why
        words = _replicate_words(tab, _finding(tab).peak)
    return Painting(html={Id.BUMP_REPLICATES: _fact("Replicates", words)})


def _replicate_words(tab: Tab, peak: Peak) -> str:
    if tab.plane.mode is not None:
        return "A mode belongs to one tube. Show a gated population to look in its replicates."
    found = replication(tab.experiment, tab.tube, tab.plane, peak)
    if not found.n_replicates:
        return "No other tube shares this one’s conditions. Give them on the Samples page."
    read = len(found.seen) + len(found.unseen)
    shared = ", ".join(f"{name} {value}" for name, value in found.shared.items()) or "the same conditions"
    said = [f"A peak is here in {len(found.seen)} of {read} other tube{'s' * (read != 1)} with {shared}."]
    lists = {"Found in": found.seen, "Not found in": found.unseen, "Could not look in": found.unread}
    said += [f"{title} {', '.join(names)}." for title, names in lists.items() if names]
    if left := found.n_replicates - read - len(found.unread):
        said.append(f"Another {left} were not read.")
    return " ".join(said)


@painter([*MAP, PROBE], _OPEN & PROBE["band"].equals(True), settled=True)
def draw_band(tab: Tab) -> Painting:
    rule, band = tab.read(PROBE).rule, None
    with suppress(FlowvizError):  # the verdict says why
        band = band_near(tab.sample, tab.view.but(rule=rule), _point(tab))
    if band is None:
        return Painting(text={Id.BUMP_BAND_NOTE: "There is no contour here."}, data={"bump-band": None})
    contour, rings = band
    note = (
        f"The line around {percent(contour.share)} of the cells could lie anywhere in the shaded band "
        "(95 % confidence at each point)."
    )
    drawn = {"rule": rule, "rings": [ring.tolist() for ring in rings]}
    return Painting(text={Id.BUMP_BAND_NOTE: unbroken(note)}, data={"bump-band": drawn})


@Action
def next_peak(tab: Tab) -> Changes:
    """Opens the card on the largest peak, or moves it on to the next."""
    places = [peak.location for peak in peaks_on(tab.sample, tab.plane)]
    if not places:
        raise FlowvizError("This map has no peak that chance cannot explain.")
    current = None
    with suppress(FlowvizError):
        current = _finding(tab).peak.location
    following = places[(places.index(current) + 1) % len(places) if current in places else 0]
    return PROBE.set(point=following, rule=tab.view.rule)


@Action
def gate_bump(tab: Tab) -> Outcome:
    corners = outline_of(_finding(tab).peak, project(tab.sample, tab.plane).binned.grid)
    drawn = draw_gate.function(tab, Sketch.parse({"tool": "polygon", "points": corners.tolist()}))
    assert isinstance(drawn, Changes)
    return Outcome(drawn | PROBE.set(point=None) | DISPLAY.set(lower="populations"), data={"name-gate": True})


bind(Control(Id.BUMP_BAND, PROBE["band"], "ticked"))
