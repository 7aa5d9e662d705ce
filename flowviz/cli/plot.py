"""`flowviz plot`: the dashboard's maps, without a browser."""

import argparse
from pathlib import Path

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.settings import FACTOR_RANGE, View
from flowviz.cytometry.scales import SCALE_NAMES
from flowviz.density.estimate import WIDTH_RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.density.rules import RULES
from flowviz.figures.captions import remarks, smoothing_note
from flowviz.figures.maps import STYLE_TITLES, describe_map
from flowviz.figures.paper.sheet import render
from flowviz.io import read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE")
    add("-o", "--output", type=Path, required=True, help="with several files, each one's name is added to it")
    add("--dataset", type=int, default=0, help="which dataset of the file, counting from 0")
    for axis in "xy":
        add(
            f"-{axis}", metavar="CHANNEL", help="name, marker or position (default: as the dashboard chooses)"
        )
        add(f"--{axis}-scale", choices=SCALE_NAMES)
    add("--uncompensated", action="store_true")
    add("--estimator", choices=ESTIMATORS, default="adaptive")
    add(
        "--smoothing",
        type=float,
        default=1.0,
        help="× the automatic bandwidth, {:g} to {:g}".format(*FACTOR_RANGE),
    )
    add("--width-rule", choices=WIDTH_RULES, default="plug-in")
    add("--rule", choices=RULES, help="draw this rule's map alone (default: all four)")
    add("--style", choices=STYLE_TITLES, default="dots")


def run(arguments: argparse.Namespace) -> None:
    for path in arguments.files:
        sample = read(path, arguments.dataset)
        plane = default_plane(sample).model_dump()
        for axis in "xy":
            if getattr(arguments, axis):
                plane[axis]["channel"] = getattr(arguments, axis)
        view = View.parse(
            {
                "plane": plane,
                "smoothing": {"estimator": arguments.estimator, "factor": arguments.smoothing},
                "style": arguments.style,
            }
        )
        smoothed = smooth(sample, view.plane, view.smoothing)
        maps = [describe_map(smoothed, map_under(r, smoothed.density, view), view.style) for r in RULES]
        footer = " ".join([smoothing_note(smoothed, view.smoothing), *remarks(smoothed.projection)])
        arguments.output.write_bytes(
            render(maps, f"{sample.name}: {maps[0].note}", footer, arguments.output.suffix[1:])
        )
