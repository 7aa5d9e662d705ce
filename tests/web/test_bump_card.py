"""“Is that bump real?” on the Maps page."""

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from flowviz.experiment import Document, SampleEntry
from flowviz.experiment.replicated_peaks import replicates_of
from flowviz.web.panels import bump_card
from flowviz.web.panels.bump_card import PROBE, Id
from tests.fcs_writer import write_fcs

# Each group's events, its CD4 and CD8, its forward scatter, and its pulse's area over its height.
GROUPS = {
    "cells": (6000, (3000, 100), 80_000, 1.0),
    "debris": (900, (100, 3000), 15_000, 1.0),
    "doublets": (120, (3000, 3000), 160_000, 1.8),
}


def write_tube(path, seed=0, groups=tuple(GROUPS)):
    rng, parts = np.random.default_rng(seed), []
    for n, stains, size, pulse in map(GROUPS.get, groups):
        area, side, cd4, cd8 = (rng.lognormal(np.log(m), 0.15, n) for m in (size, size / 2, *stains))
        parts.append(np.column_stack([area, area / rng.normal(pulse, 0.04, n), side, cd4, cd8]))
    write_fcs(path, np.vstack(parts), ["FSC-A", "FSC-H", "SSC-A", "CD4", "CD8"])
    return path


def said(visit, painter, element):
    return " ".join(visit.texts(painter, element)).replace("\u00a0", " ")


def test_the_card_tells_cells_from_debris_and_doublets_and_makes_a_gate(visit, tmp_path):
    visit.upload(write_tube(tmp_path / "tube.fcs"))
    for words in ("most of the map", "debris", "Mostly doublets"):
        visit.run(bump_card.next_peak)
        assert "A real population" in said(visit, bump_card.judge_bump, Id.BUMP_VERDICT)
        facts = said(visit, bump_card.judge_bump, Id.BUMP_FACTS)
        assert words in facts
        assert "p < 0.001" in facts
    assert "95 % interval" in facts
    visit.run(bump_card.gate_bump)
    (population,) = visit.tab.tube.gates.populations
    assert visit.tab.tube.count(getattr(population, "id", population)).events == pytest.approx(120, abs=5)
    assert visit.tab.read(PROBE).point is None


def test_empty_ground_could_be_chance(visit, tmp_path):
    visit.upload(write_tube(tmp_path / "tube.fcs"))
    places = []
    for _ in range(2):
        visit.run(bump_card.next_peak)
        places.append(visit.tab.read(PROBE).point)
    visit.change(PROBE.set(point=tuple(np.mean(places, axis=0).tolist())))
    assert "Could be chance" in said(visit, bump_card.judge_bump, Id.BUMP_VERDICT)
    assert "p > 0.5" in said(visit, bump_card.judge_bump, Id.BUMP_FACTS)


def test_the_card_names_the_replicates_that_have_the_peak(visit, tmp_path):
    tubes = [write_tube(tmp_path / f"{name}.fcs", seed) for seed, name in enumerate(["ant", "bee", "dog"])]
    visit.upload(*tubes, write_tube(tmp_path / "cat.fcs", 9, ("cells", "debris")))
    visit.tab.experiment.annotate(b"name,Drug,Donor\nant.fcs,X,1\nbee.fcs,X,2\ncat.fcs,X,3\ndog.fcs,Y,1\n")
    for _ in range(3):
        visit.run(bump_card.next_peak)
    words = said(visit, bump_card.count_replicates, Id.BUMP_REPLICATES)
    assert "in 1 of 2 other tubes with Drug X. Found in bee" in words
    assert "Not found in cat" in words


def test_controls_and_tubes_without_conditions_are_no_replicates():
    conditions = {"a": {"Drug": "X"}, "Compensation FITC": {"Drug": "X"}, "c": {}, "d": {}}
    samples = [
        SampleEntry(id=name, file=name, name=name, conditions=each) for name, each in conditions.items()
    ]
    document = Document(samples=tuple(samples), condition_columns=("Drug",))
    assert [replicates_of(document, name)[1] for name in conditions] == [[]] * 4


def test_a_click_or_the_keyboard_opens_the_card_and_a_drawing_tool_does_not(page, tmp_path):
    page.upload(write_tube(tmp_path / "tube.fcs"))
    card = page.find("#bump-card")
    assert not card.is_displayed()
    page.press("#map-log", Keys.ENTER)
    assert "A real population" in page.text("#bump-verdict")
    summit = page.state("probe.point")
    page.press("#map-log", *[Keys.ARROW_LEFT] * 10)
    assert page.text("#bump-verdict h3") in ("Could be chance", "No separate peak")
    page.press("#map-log", Keys.ESCAPE)
    assert not card.is_displayed()

    page.click_at(page.pixel("map-area", *summit))
    page.until(lambda: "A real population" in page.text("#bump-verdict") and card.is_displayed())
    page.click("#bump-band label")
    page.until(lambda: page.js("return document.querySelectorAll('#map-area .bump-layer .band').length"))
    assert page.clipped_on_small_screens() == []
    page.click("#bump-gate")
    page.keys("B cells", Keys.ENTER)  # its name is ready for typing, as a drawn gate's is
    page.until(lambda: "B cells" in page.counts())

    page.click_at(page.pixel("map-area", *summit))  # on the gate
    page.click("#tool-polygon")
    page.click_at(page.pixel("map-area", summit[0] - 0.25, summit[1] + 0.2))
    page.settle()
    assert not card.is_displayed()
