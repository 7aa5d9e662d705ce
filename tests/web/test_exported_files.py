"""Each file of the reference data's `faults` folder gives its right result through the page."""

import numpy as np
import pytest

import flowviz
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.mode_records import record_findings
from flowviz.analysis.projection import project
from flowviz.web.pages.compensation.editing import edit_matrix
from flowviz.web.pages.compensation.matrix import show_matrix
from flowviz.web.pages.maps import draw_maps
from flowviz.web.pages.modes.results import list_modes
from flowviz.web.panels.axes import change_axis, describe_axes
from flowviz.web.panels.compensation import describe_compensation
from flowviz.web.panels.details import show_details
from flowviz.web.panels.export import save_gates
from flowviz.web.panels.gates import draw_gate
from flowviz.web.panels.loading import load_gates
from flowviz.web.panels.populations import list_populations
from flowviz.web.panels.statistics import show_statistics
from flowviz.web.sections import FOCUS
from flowviz.web.wiring.actions import SmallFile, Typed
from tests.exports import PHENOTYPES
from tests.page import MAP
from tests.reference import DATA, needs_reference_data

pytestmark = needs_reference_data
FAULTS = DATA / "faults"


def plot(visit):
    return visit.paint(draw_maps).plots[MAP]["layout"]


def note(visit):
    return plot(visit)["annotations"][0]["text"]


def axes(visit):
    return project(visit.tab.sample, visit.tab.plane).axes


def show(visit, **channels):
    for axis, name in channels.items():
        visit.run(change_axis, Typed(about=f"{axis}-channel", value=visit.tab.sample.channel(name).name))


def medians(visit):
    """The last line of the statistics, by heading."""
    cells = visit.texts(show_statistics, "statistics-table")
    n_channels = cells.index("All events") - 4
    numbers = [float(cell.replace(",", "").replace("−", "-") or "nan") for cell in cells[-n_channels:]]
    return dict(zip(cells[4:], numbers, strict=False))


def median_of(visit, word):
    return next(value for heading, value in medians(visit).items() if word in heading.split())


def phenotypes(visit):
    search = visit.tab.search
    job = search.job()
    job.folder.mkdir()
    (job.folder / f"{job.key}.result").write_bytes(
        record_findings(lambda: search.sample, search.settings, abs)
    )
    (table, *_) = visit.paint(list_modes).html["mode-table"]
    return [row.children[1].title for row in table.children[1].children]


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("channel_values.csv", "linear"),
        ("mass_marker_names.fcs", "arcsinh"),
        *((f"{name}.fcs", "logicle") for name in ("stock_labels", "dye_names", "imaging_features")),
    ],
)
def test_exports_open_on_their_scale_and_give_the_three_phenotypes(visit, name, scale):
    visit.upload(FAULTS / name)
    assert [axis.scale.name for axis in axes(visit)] == [scale, scale]
    assert all(getattr(axis.scale, "cofactor", 5) == 5 for axis in axes(visit))
    assert phenotypes(visit) == PHENOTYPES
    assert any("CD3" in option["label"] for option in describe_axes(visit.tab)[1])


@pytest.mark.parametrize(
    ("name", "caption", "reason"),
    [
        ("r_biexp.fcs", "transformed in the file", "already transformed"),
        ("compensated_with_matrix.fcs", "compensated in the file", "below zero"),
        ("near_identity.fcs", "6,000 events", "identity"),
        ("fjcomp_beside_raw.fcs", "compensated in the file", "raw twins"),
    ],
)
def test_values_that_need_no_matrix_are_shown_as_stored_with_the_reason(visit, name, caption, reason):
    visit.upload(FAULTS / name)
    ticked, _, told = describe_compensation(visit.tab)
    assert note(visit).endswith(caption)
    assert ticked == {"compensated": False}
    assert reason in told
    assert reason in visit.paint(show_matrix).text["matrix-about"]
    assert reason in " ".join(visit.texts(show_details, "details-content"))
    shown = axes(visit)[0]
    stored = np.median(flowviz.read(FAULTS / name).values(shown.channel.index, compensated=False))
    assert medians(visit)[shown.title] == pytest.approx(stored, rel=0.006)


def test_twins_open_on_the_compensated_pair_and_back_scatter_is_no_stain(visit):
    visit.upload(FAULTS / "fjcomp_beside_raw.fcs")
    assert visit.tab.channels == ("FJComp-PE-A", "FJComp-PerCP-A")
    visit.upload(FAULTS / "bsc_scatter.fcs")
    assert visit.tab.channels == ("FSC-A", "BSC-A")
    details = visit.texts(show_details, "details-content")
    assert "Side scatter" in details[details.index("BSC-A") :][:4]


def test_a_correction_after_unmixing_applies_and_can_be_edited(visit):
    visit.upload(FAULTS / "unmixed_with_correction.fcs")
    corrected = medians(visit)
    assert next(v for heading, v in corrected.items() if "PE" in heading) == pytest.approx(0, abs=30)
    visit.run(edit_matrix, Typed(about=(0, 1), value="1"))
    assert "own matrix" in note(visit)
    assert medians(visit) != corrected


def test_a_matrix_with_decimal_commas_is_applied(visit):
    visit.upload(FAULTS / "spill_decimal_comma.fcs")
    show(visit, x="CD8", y="CD4")
    visit.run(draw_gate, Sketch(tool="range", points=((0.55, 0.5), (1.1, 0.5))))
    visit.change(FOCUS.set(population=visit.tab.document.gates.gates[0].id))
    assert note(visit).endswith("· compensated")
    assert median_of(visit, "CD8") > 2000
    assert median_of(visit, "CD4") == pytest.approx(0, abs=30)


@pytest.mark.parametrize(
    ("name", "channel"),
    [("rare_scatter.fcs", None), ("all_negative.csv", "y_flipped"), ("epoch.csv", "Time")],
)
def test_the_axis_lies_over_the_values(visit, name, channel):
    visit.upload(FAULTS / name)
    if channel:
        show(visit, x=channel)
    for axis, key in list(zip(axes(visit), ("xaxis", "yaxis"), strict=True))[: 1 if channel else 2]:
        low, high = axis.scale.inverse(np.array(plot(visit)[key]["range"]))
        values = visit.tab.sample.values(axis.channel.index)
        assert low <= values.min()
        assert values.max() <= high < low + 1.5 * np.ptp(values)


@pytest.mark.parametrize("name", ["time_gate.xml", "flowkit_time.xml"])
def test_a_time_gate_counts_the_same_as_loaded_and_as_saved_again(visit, name):
    visit.upload(FAULTS / "D2.fcs")
    content = (FAULTS / name).read_bytes()
    for _ in range(2):
        visit.run(load_gates, SmallFile.model_construct(name=name, content=content))
        assert "600" in visit.texts(list_populations, "populations")
        content = b"".join(visit.run(save_gates).download.chunks)


def test_a_file_whose_first_dataset_is_damaged_opens_in_the_library_on_its_sound_one():
    experiment = flowviz.open_experiment(FAULTS / "fc500.LMD")
    assert [entry.dataset for entry in experiment.document.samples] == [1]
    assert list(experiment.counts()["count"]) == [27_072]


def test_in_the_browser_damaged_and_compensated_files_open_and_a_matrix_is_switched_on(page, tmp_path):
    page.upload(*(FAULTS / name for name in ("fc500.LMD", "ends_in_1a.fcs", "compensated_with_matrix.fcs")))
    assert page.note().startswith("27,072 events")
    assert "27,072" in page.text("#sample-list [aria-current=true]")
    assert page.text("#dataset") == "2: 27,072 events"
    assert (FAULTS / "ends_in_1a.fcs").read_bytes() in [
        path.read_bytes() for path in tmp_path.rglob("events")
    ]

    page.click("#sample-list .line", "compensated_with")
    page.choose("x-channel", "PE-A")
    page.choose("y-channel", "PE-Texas")
    stored = page.note(), page.trace(MAP, "contours")["x"].tobytes(), page.text("#compensation-note")
    assert "below zero" in stored[2]
    page.click("#compensated label")
    assert page.find("#compensated input").is_selected()
    assert "· compensated" in page.note()
    assert "in the file" not in page.note()
    assert page.trace(MAP, "contours")["x"].tobytes() != stored[1]
    page.click("#compensated label")
    assert (
        page.note(),
        page.trace(MAP, "contours")["x"].tobytes(),
        page.text("#compensation-note"),
    ) == stored
