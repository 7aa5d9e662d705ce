"""Hundreds of tubes of 50,000 events, through the library and the commands."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import flowviz
from benchmarks.fresh import HEADER, Row, command, in_new_process, timed
from benchmarks.gate_trees import gate_tree, move_gate
from benchmarks.report import table
from benchmarks.tubes import write_tube

TUBES, WELLS, EVENTS, DISTINCT = 400, 384, 50_000, 40


def write_plate(folder: Path) -> list[Path]:
    """Different tubes take turns, each well in a file of its own."""
    paths = [folder / f"{chr(65 + well // 24)}{well % 24 + 1}.fcs" for well in range(TUBES)]
    for well, path in enumerate(paths):
        if well < DISTINCT:
            write_tube(path, EVENTS, seed=20 + well)
        else:
            shutil.copyfile(paths[well % DISTINCT], path)
    return paths


def counts(folder: Path, saved: Path) -> Iterator[Row]:
    opened = []

    def folder_to_counts() -> None:
        opened.append(flowviz.open_experiment(folder))
        gate_tree(opened[0], 7)
        opened[0].counts()

    yield timed(f"{WELLS} wells and 7 gates, from the folder to counts", folder_to_counts)
    move_gate(opened[0], "G1")
    yield timed("The same, after moving a gate of the second level", opened[0].counts)
    opened[0].save(saved, events=False)


def rows(scratch: Path) -> Iterator[Row]:
    (plate := scratch / "plate").mkdir()
    paths, pdf, saved = write_plate(plate), scratch / "maps.pdf", scratch / "saved.flowviz"
    command("", "plot", paths[0], "-o", pdf)  # the first run on a machine makes Matplotlib's list of fonts
    _, *measured = command("", "plot", plate / "*.fcs", "--figure", "grid", "-o", pdf)
    yield f"`flowviz plot`, a grid of {TUBES} as a PDF of {pdf.stat().st_size / 1e6:.1f} MB", *measured
    for size in (25, 100, 200):
        yield command(f"`flowviz plot`, four maps for each of {size} files", "plot", *paths[:size], "-o", pdf)
    for path in paths[WELLS:]:
        path.unlink()
    yield from in_new_process(counts, plate, saved)
    title = f"`flowviz apply`, from the {WELLS} wells to the Results page's first table"
    yield command(title, "apply", saved, plate, "-o", scratch / "results")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table(HEADER, rows(Path(folder)))
