"""Each step shows what it says it shows, checked against the simulation's own labels."""

import base64
import re

import numpy as np
import pytest
from matplotlib.path import Path

from flowviz import FlowvizError
from flowviz.cytometry.simulated import EXPERIMENTS, simulated_sample
from flowviz.cytometry.simulated.cytometer import true_populations
from flowviz.density.contours.rules import RULES
from flowviz.web.pages.learn import STEPS, bumps, slices, valley, vanishing
from flowviz.web.pages.learn.step import RARE_SHARES, TENTHS, Controls, opening_view, rule_map


def scene(number, **controls):
    step = STEPS[number]
    return step.draw(simulated_sample(step.sample), Controls(**controls))


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"(?<![A-Z\d])\d[\d,]*(?:\.\d+)?", text)]


def remark(shown, panel):
    return shown.painting.text[f"learn-{panel}-remark"]


def trace(shown, panel, name):
    (found,) = (t for t in shown.painting.plots[f"learn-{panel}"]["data"] if t.get("name") == name)
    return [np.frombuffer(base64.b64decode(found[axis]["bdata"]), found[axis]["dtype"]) for axis in "xy"]


def positions(sample, smoothed):
    axes = smoothed.projection.axes
    return np.transpose([a.scale.forward(sample.values(a.channel)).clip(*a.bounds) for a in axes])


def inside(contour, points):
    return sum(Path(ring).contains_points(points) for ring in contour.lines) % 2 == 1


def test_more_cells_the_automatic_width_and_the_adaptive_kernel_each_come_closer():
    def errors(**controls):
        shown = scene(1, **controls)
        return np.array([numbers(remark(shown, name))[0] for name in ("histogram", "gaussian", "adaptive")])

    few, some, many = (errors(cells=cells) for cells in (200, 1000, 10_000))
    assert (few > some).all()
    assert (some > many).all()
    assert some[0] > some[1] > some[2]
    assert (errors(factor=1 / 8) > some).all()
    assert (errors(factor=8) > some).all()
    assert "these 1,000 cells, the adaptive kernel comes closest" in scene(1).finding


def test_the_pool_is_far_lower_and_holds_as_many_cells_but_only_a_guess_reveals_it():
    before, after = scene(2), scene(2, guess=10)
    assert numbers(before.lesson)[0] > 10
    assert numbers(before.finding) == []
    assert "learn-by-cells" not in before.painting.plots
    truth = 100 * true_populations(EXPERIMENTS["monument"]).mean()
    assert numbers(after.finding) == pytest.approx([10, truth], abs=0.7)
    assert "right" in scene(2, guess=50).finding
    assert "right" not in after.finding
    assert np.nanmax(trace(after, "by-height", "contours")) < 0.4
    assert np.nanmax(trace(after, "by-cells", "contours")) > 0.7


@pytest.mark.parametrize("rule", RULES)
def test_a_lit_band_has_the_cells_between_its_lines_and_the_slice_between_its_levels(rule):
    sample, shown = simulated_sample("blood"), scene(3, sliced_by=rule, band=3)
    view, smoothed = opening_view(sample, parameters=slices.PARAMETERS)
    outer, inner = rule_map(rule, view, smoothed).contours[2:4]
    points = positions(sample, smoothed)
    counted = np.count_nonzero(inside(outer, points) & ~inside(inner, points))
    assert numbers(shown.finding)[:3] == [3, 4, pytest.approx(counted, abs=2)]
    x, heights = trace(shown, "section", "band 3")
    tops = heights[heights > 0] * smoothed.density.peak
    assert np.mean((tops > outer.level) & (tops <= inner.level)) > 0.75  # the rest join it to its neighbours
    assert np.isnan(x).sum() >= 2
    assert ("in every one" in remark(shown, "section")) == (rule == "probability")


def test_a_band_past_the_last_lights_the_summit():
    assert "inside the innermost line" in scene(3, band=99).finding


def test_each_rule_hides_on_the_spleen_what_it_is_said_to():
    on_negatives, lines, outside, missed = numbers(scene(4, discussed="density").finding)
    assert on_negatives >= lines - 2
    assert outside > 30
    assert missed == pytest.approx(100 * np.mean(true_populations(EXPERIMENTS["spleen"]) == 3), abs=1)
    reach, least, most = numbers(scene(4, discussed="log").finding)
    assert reach > 99
    assert most > 10 * least
    assert numbers(scene(4, discussed="area").finding)[0] > 50
    assert numbers(scene(4, discussed="probability").finding) == [10, 10]


def test_rules_lose_the_shrinking_population_in_turn_and_equal_probability_keeps_its_promise():
    lost_from = {}
    for rarity, share in enumerate(RARE_SHARES):
        shown = scene(5, rarity=rarity)
        tube, members = vanishing.tube_with(share)
        assert (
            numbers(shown.finding)[0]
            == members.sum()
            == pytest.approx(share * tube.n_events, rel=0.1, abs=15)
        )
        for rule in RULES:
            x, y = trace(shown, f"rare-{rule}", "contours")
            has_line = ((x > 0.55) & (y > 0.55)).any()
            assert ("Still" in remark(shown, f"rare-{rule}")) == has_line, (rule, share)
            if not has_line:
                lost_from.setdefault(rule, share)
    assert RARE_SHARES[0] > lost_from["density"] > 0.05 > lost_from["probability"] > lost_from["log"]


def test_the_waist_of_the_equal_area_map_is_where_a_sort_makes_fewest_mistakes():
    sample = simulated_sample("spleen")
    lines, (view, smoothed) = valley.boundaries(sample), opening_view(sample, parameters=TENTHS)
    best = int(lines.mistakes.argmin())

    def width_at(place, rule):
        across = np.linspace(0, 1, 1000)
        boundary = np.column_stack([across, lines.sums[place] - across])
        return inside(rule_map(rule, view, smoothed).contours[0], boundary).mean()

    places = range(20, 80, 2)
    waist = min(places, key=lambda place: width_at(place, "area"))
    assert abs(waist - best) <= 4
    assert width_at(waist, "area") > 0
    start = Controls().boundary
    assert width_at(start, "probability") == width_at(best, "probability") == 0  # it cannot tell them apart
    assert lines.mistakes[start] > 10 * lines.mistakes[best]
    assert "in the valley" in scene(6, boundary=best).finding
    assert "in the valley" not in scene(6).finding

    is_b = np.isin(true_populations(EXPERIMENTS["spleen"]), (1, 2, 3))
    taken = positions(sample, smoothed).sum(axis=1) >= lines.sums[70]
    assert numbers(scene(6, boundary=70).finding)[:2] == [(taken & ~is_b).sum(), (~taken & is_b).sum()]


def test_every_pair_shows_one_population_fewer_than_there_are():
    assert numbers(scene(7).finding) == [3, 3, 3]
    assert "learn-cloud" not in scene(7).painting.plots
    revealed = scene(7, channels=3)
    hidden = 100 * np.mean(true_populations(EXPERIMENTS["lineages"]) == 3)
    assert numbers(revealed.finding) == pytest.approx([4, hidden], abs=0.6)


@pytest.mark.parametrize(("number", "control"), [(3, "sliced_by"), (4, "discussed")])
def test_an_unknown_rule_is_refused(number, control):
    with pytest.raises(FlowvizError, match="no contour rule 'steep'"):
        scene(number, **{control: "steep"})


def test_only_the_bump_of_the_rare_cells_is_real_and_it_comes_back():
    shown = scene(8, bump="A")
    assert shown.finding.startswith("You said A, but it is B")
    assert numbers(shown.finding)[0] == pytest.approx(np.sum(true_populations(bumps.TUBE) == 1), rel=0.25)
    for panel in ("tested", "run-again"):
        labels = str(shown.painting.plots[f"learn-{panel}"]["layout"]["annotations"])
        assert all(label in labels for label in ("A: chance", "B: real", "C: chance"))
