"""From tubes to a figure, in the browser alone."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from tests.reference import DATA, needs_reference_data
from tests.samples import write_t_cells

# Each gate's name, X, Y, tool and points, in positions along the scales.
ACTIVATION_GATES = [
    ("Cells", "FSC-A", "SSC-A", "rectangle", [(35e3, 4e3), (170e3, 100e3)]),
    (
        "Singlets",
        "FSC-A",
        "FSC-H",
        "polygon",
        [(3e4, 2e4), (175e3, 115e3), (175e3, 15e4), (3e4, 42e3), (3e4, 2e4)],
    ),
    ("Live", "Hoechst-405", "Hoechst-430", "rectangle", [(-0.05, -0.07), (0.45, 0.45)]),
    ("T cells", "Va2", "CD11c", "rectangle", [(0.62, -0.08), (0.95, 0.5)]),
    ("CD4 T", "CD4", "CD8", "rectangle", [(0.42, 0), (0.72, 0.56)]),
    ("CD69+", "CD69", "CD44", "range", [(0.53, 0.5), (1.01, 0.5)]),
]


def pick(page, selector, text):
    Select(page.find(selector)).select_by_visible_text(text)
    page.settle()


def centre(page, selector, position=0):
    return page.js(
        """const node = document.querySelectorAll(arguments[0])[arguments[1]];
        node.scrollIntoView({ block: "nearest" });
        const { x, y, width, height } = node.getBoundingClientRect();
        return [x + width / 2, y + height / 2]""",
        selector,
        position,
    )


def legend(page):
    return page.texts("#sheet-legend-text")[0]


def test_a_sheet_is_edited_on_its_preview_and_follows_the_gates(page, tmp_path):
    page.upload(*(write_t_cells(tmp_path / f"{n}.fcs", 2000, seed=n) for n in range(2)))
    page.draw("rectangle", (0.55, 0.05), (0.9, 0.4), name="<i>Helpers")
    page.click("#export-maps")
    page.choose("figure-content", "Equal probability")
    page.click("#add-export-to-figure")
    page.go_to("results")
    page.click("#results-tab-figure")
    page.click("#sheet-add-grid")
    assert legend(page).startswith("(A) All events in 0.fcs. (B) All events in 0.fcs, 1.fcs")

    page.type("#sheet-title-1", "Second tube")
    page.click("#sheet-tubes label", "0.fcs")
    page.drag(centre(page, ".sheet-part", 1), centre(page, ".sheet-part", 0))
    assert legend(page).startswith("(A) All events in 1.fcs. (B) All events in 0.fcs")
    wanted = np.add(centre(page, ".sheet-label"), (-30, -25))
    page.drag(centre(page, ".sheet-label"), wanted.tolist())
    assert centre(page, ".sheet-label") == pytest.approx(wanted, abs=2)
    assert "translate" not in page.find(".sheet-label").get_attribute("style")  # it was printed there
    page.press(".sheet-label", Keys.ARROW_RIGHT)
    assert centre(page, ".sheet-label")[0] == pytest.approx(wanted[0] + 4, abs=2)

    preview = Image.open(
        io.BytesIO(base64.b64decode(page.find("#sheet-paper img").get_attribute("src")[22:]))
    )
    saved = Image.open(page.download("#sheet-png", tmp_path, "*.png"))
    assert saved.width == pytest.approx(180 / 25.4 * 300, abs=1)
    small = [
        np.asarray(each.convert("L").resize((200, 70), Image.BOX), float).ravel() for each in (preview, saved)
    ]
    assert np.corrcoef(*small)[0, 1] > 0.95
    before = page.download("#sheet-svg", tmp_path, "*.svg").read_text(encoding="utf-8")
    assert ">Second tube<" in before
    assert "&lt;i&gt;Helpers" in before

    page.type("#sheet-width", "88")
    assert "smallest text" in page.text("#sheet-warnings")
    page.click("#undo")
    assert (page.text("#sheet-warnings"), page.value("#sheet-width")) == ("", "180")
    assert page.clipped_on_small_screens() == []

    page.resize(1440, 900)
    page.go_to("maps")
    page.drag(page.pixel("map-probability", 0.72, 0.2), page.pixel("map-probability", 0.58, 0.2))
    percent = f"{page.counts()['<i>Helpers'] / 20:.3g}"
    page.driver.refresh()
    page.settle()
    page.go_to("results")
    next((tmp_path / "downloads").glob("*.svg")).unlink()
    after = page.download("#sheet-svg", tmp_path, "*.svg").read_text(encoding="utf-8")
    shares = [[float(n) for n in re.findall(r">([\d.]+) %<", svg)] for svg in (before, after)]
    assert shares[0][1] != shares[1][1] == pytest.approx(float(percent), abs=0.11)


@needs_reference_data
def test_the_plate_becomes_a_dose_response_curve(page, tmp_path):
    page.upload(*sorted((DATA / "plate").iterdir()))
    page.go_to("results")
    page.click("#results-tab-condition")
    page.until(lambda: "EC50" in page.text("#condition-legend"))
    page.click("#condition-to-figure")
    page.click("#results-tab-figure")
    page.until(lambda: "four-parameter logistic" in legend(page))
    assert "in 21 tubes" in legend(page)
    assert 0.02 < float(re.search(r"EC50 ([\d.]+)", legend(page))[1]) < 0.5
    assert page.download("#sheet-pdf", tmp_path, "*.pdf").read_bytes().startswith(b"%PDF")


@needs_reference_data
def test_the_activation_experiment_becomes_one_figure(page, tmp_path):
    """docs/images/activation-figure.png is this test's PDF, at 200 dots per inch."""
    folder = DATA / "activation"
    page.upload(*(folder / f"Activation_{n}.fcs" for n in range(1, 33)), *folder.glob("*.csv"))
    page.click("#sample-list .line", "Activation_31")
    page.type("#probability-step", "10")
    parent = None
    for name, x, y, tool, points in ACTIVATION_GATES:
        if parent:
            page.click("#populations .line .name", parent)
        for menu, channel in (("x-channel", x), ("y-channel", y)):
            if page.text(f"#{menu}").split()[0] != channel:
                page.choose(menu, channel + " " * channel.startswith("CD"))
        page.draw(tool, *points, name=name)
        parent = name
    counts = page.counts()

    page.go_to("results")
    page.click("#results-tab-figure")
    page.type("#sheet-title", "CD69 on CD4 T cells rises with the dose of OVA")
    page.click("#sheet-add-path")
    pick(page, "#sheet-items [name=across]", "3")
    for gate, shift in ((0, (-52, -90)), (4, (-22, -62))):  # off the cells and the gate's edge
        start = centre(page, ".sheet-label", gate)
        page.drag(start, np.add(start, shift).tolist())
    page.click("#sheet-add-grid")
    for tube in (26, 32, 1, 2, 3, 4):
        page.click("#sheet-tubes label", f"Activation_{tube}.fcs")
    pick(page, "#sheet-items [name=across]", "1")
    page.type("#sheet-title-0", "Stim-D, no OVA")
    page.type("#sheet-title-1", "Stim-D, OVA 0.5")
    page.click("#results-tab-histograms")
    pick(page, "#histograms-pooled", "Group of tubes")
    page.click("#histograms-to-figure")
    page.click("#results-tab-condition")
    pick(page, "#condition-shown-as", "Groups")
    page.click("#condition-to-figure")
    page.click("#results-tab-figure")
    page.type("#sheet-title-0", "CD69+ cells by dose and treatment")

    assert page.text("#sheet-warnings") == ""
    for words in (
        "CD69 on CD4 T cells rises with the dose of OVA. (A) Gating path of Activation_31.fcs",
        "(B) Cells / Singlets / Live / T cells / CD4 T in Activation_26.fcs",
        "(C) CD69 7-AAD-A in CD4 T, in 32 tubes",
        "(D) CD69+, % of CD4 T, by OVA_Conc and Treatment, in 32 tubes",
        "Compensated with the file’s spillover matrix",
        "No gate was adjusted",
    ):
        assert words in legend(page)
    svg = page.download("#sheet-svg", tmp_path, "*.svg").read_text(encoding="utf-8")
    assert f">{100 * counts['CD69+'] / counts['CD4 T']:.1f} %<" in svg
    pdf = page.download("#sheet-pdf", tmp_path, "*.pdf").read_bytes()
    width, height = map(float, re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", pdf).groups())
    assert b"/Count 1" in pdf
    assert width == pytest.approx(180 / 25.4 * 72, abs=0.1)
    assert height < 247 / 25.4 * 72  # a journal's page
