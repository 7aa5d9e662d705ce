"""A FlowJo workspace in a real browser: dropped, reported on, completed later, and saved again."""

import flowviz
from tests import workspaces as w
from tests.samples import NAMES, SPILL, write_t_cells


def test_a_workspace_opens_on_its_report_and_takes_a_renamed_file_later(page, tmp_path):
    tubes = [
        write_t_cells(tmp_path / f"{n}.fcs", seed=n, keywords={"$BTIM": f"10:0{n}:00"}) for n in range(2)
    ]
    options = {"scales": [w.biex("Comp-FITC-A")], "compensation": w.matrix(NAMES[2:], NAMES[2:], SPILL)}
    counts = [(flowviz.read(tube).values("CD4") >= 2000).sum() for tube in tubes]
    curly = w.population("curly", w.rectangle(("FSC-A", 1), ("SSC-A", 1), kind="CurlyQuad"), count=7)
    gate = w.rectangle(("Comp-FITC-A", 2000))
    samples = [
        w.sample(tube, w.population("<b>CD4</b>", gate, count=count), curly, **options)
        for tube, count in zip(tubes, counts, strict=True)
    ]
    page.upload(tubes[0], w.write_workspace(tmp_path / "run.wsp", *samples))
    page.until(lambda: "1 of 1 counts equal" in page.text("#import-summary"))
    assert page.texts("#import-populations tbody tr:nth-child(2) td")[:3] == [
        "<b>CD4</b>",
        *[f"{counts[0]:,}"] * 2,
    ]
    assert "curly quadrant" in page.text("#import-populations")
    assert "file missing" in page.text("#import-samples")
    assert page.clipped() == []
    page.click("dialog .quiet")

    page.upload(tubes[1].rename(tmp_path / "renamed.fcs"))
    page.until(lambda: "2 of 2 counts equal" in page.text("#import-summary"))
    assert "not imported" in page.download("#save-import-report", tmp_path, "*.csv").read_text("utf-8")
    page.click("dialog .quiet")
    page.click("#show-open")
    page.click("#show-import-report")
    page.click("#import-samples button", "1.fcs")
    page.until(lambda: f"{counts[1]:,}" in page.text("#import-populations"))
    page.click("dialog .quiet")

    page.click("#export-maps")
    saved = page.download("#save-flowjo", tmp_path, "*.wsp")
    again = w.counts_of(flowviz.open_experiment([saved, tubes[0], tmp_path / "renamed.fcs"]))
    assert [again[tube.name, "<b>CD4</b>"] for tube in tubes] == counts
    assert page.errors() == []
