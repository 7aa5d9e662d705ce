"""The Run tab, and the Review page's suggested moves, in a browser."""

import flowviz
from benchmarks.runs import Setup, simulate
from tests.drifting import drifting_tubes
from tests.fcs_writer import write_fcs


def written(path, sample):
    names = [channel.name for channel in sample.channels]
    return write_fcs(path, sample.columns(names), names, keywords=dict(sample.keywords))


def test_a_clog_is_noted_shown_and_gated_out_only_on_request(page, tmp_path):
    clogged, clean = (simulate(Setup(events=10_000), 1, faulty)[0] for faulty in (True, False))
    page.upload(written(tmp_path / "clogged.fcs", clogged), written(tmp_path / "clean.fcs", clean))
    page.choose("x-channel", "Time")
    assert page.layout("map-log")["xaxis"]["title"]["text"] == "Time (s)"
    page.go_to("samples")
    page.until(lambda: page.text("#sample-grid").count("Possible clog or bubble") == 1)

    page.go_to("compensation")
    page.click("#compensation-tab-run")
    page.click("#run-tubes button", "clogged")
    assert "the rate fell" in page.text("#run-verdict")
    assert page.texts("#run-rate h4") == ["Events per second", "Time (s)"]
    assert len(page.texts("#run-channels .run-strip")) == 4
    assert not page.clipped_on_small_screens()
    page.click("#gate-steady-stretches")
    page.go_to("review")
    (kept,) = (count for name, count in page.counts().items() if "Steady flow" in name)
    assert kept == 10_000 - flowviz.check_run(clogged).flagged_events < 10_000


def test_suggested_moves_are_accepted_or_rejected_singly_or_together(page, tmp_path):
    tubes = drifting_tubes()
    control = written(tmp_path / "Unstained.fcs", tubes[3])  # it has drifted too, and gets no suggestion
    page.upload(*(written(tmp_path / tube.name, tube) for tube in tubes), control)
    page.draw("rectangle", (45e3, 25e3), (75e3, 55e3), name="Cells")
    page.go_to("review")

    def suggests(words):
        page.until(lambda: words in page.text("#drift-bar"))
        page.settle()

    page.click("#look-for-drift")
    suggests("2 moves suggested (C.fcs and D.fcs), shown dashed.")
    assert "The population is absent from 1 tube (E.fcs)." in page.text("#drift-bar")
    for name in ("C.fcs", "D.fcs"):
        page.click("#show-next-move")
        assert page.text(".tile:focus-within h3") == name
    assert "adjusted" not in page.text("#review-summary")
    assert not page.clipped_on_small_screens()
    page.click(".drift-offer button", "Reject")
    suggests("1 move suggested")
    page.click("#accept-all-moves")
    suggests("No moves suggested")
    assert "1 adjusted" in page.text("#review-summary")

    page.click("#undo")
    suggests("1 move suggested")
    page.click(".drift-offer button", "Accept")
    suggests("No moves suggested")
    assert "1 adjusted" in page.text("#review-summary")

    page.click("#undo")
    page.press("#drift-bar select", "C")  # from which A, B and D have drifted
    suggests("3 moves suggested")
