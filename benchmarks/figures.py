"""From a file to a finished contour figure, beside FlowKit's plot_contour, which uses 10,000 events."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import flowkit

import flowviz
from benchmarks.report import milliseconds, table
from benchmarks.tubes import write_tube
from flowviz.analysis.cache import forget
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import Analysis, FigureChoice, View
from flowviz.figures.paper.sheet import render
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.sheets import Subject, describe_sheet


def with_flowviz(path: Path, as_file: bool) -> object:
    sample = flowviz.read(path)
    analysis = Analysis(view=View(plane=default_plane(sample)), figure=FigureChoice(content="probability"))
    sheet = describe_sheet(Subject(sample, analysis))
    forget(sample)
    return render(sheet, analysis.figure, analysis.display) if as_file else map_figure(*sheet.panels)


def with_flowkit(path: Path, x: str, y: str) -> object:
    """Its result is a Bokeh figure, not yet drawn: the counterpart of our Plotly figure."""
    sample = flowkit.Sample(str(path))
    sample.apply_compensation(sample.metadata["spillover"])
    sample.apply_transform(flowkit.transforms.LogicleTransform(262144, 0.5, 4.5, 0))
    return sample.plot_contour(x, y, source="xform", plot_events=True)


def rows(folder: Path):
    for size in (10_000, 1_000_000, 10_000_000):
        path = write_tube(folder / "tube.fcs", size, seed=9)
        plane = default_plane(flowviz.read(path))
        screen, paper = (milliseconds(partial(with_flowviz, path, as_file)) for as_file in (False, True))
        theirs = milliseconds(
            partial(with_flowkit, path, plane.x.channel, plane.y.channel), 1 if size > 1e6 else 3
        )
        command = [sys.executable, "-m", "flowviz", "plot", path, "-o", folder / "four.pdf"]
        whole = milliseconds(partial(subprocess.run, command, check=True, capture_output=True), 3)
        yield f"{size:,}", screen, theirs, theirs / screen, paper, theirs / paper, whole


def main() -> None:
    header = ["Events", "To a figure, ms", "FlowKit, ms", "Ratio", "To a PDF, ms", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        table([*header, "`flowviz plot`, four maps, ms"], rows(Path(folder)))


if __name__ == "__main__":
    main()
