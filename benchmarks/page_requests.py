"""Two things that must be quick the second time, through the page's requests with no browser."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.people import Person, Tally, Tube
from benchmarks.report import milliseconds, table
from benchmarks.tubes import write_wells
from tests.server.lab import Server

TILES_IN_VIEW, TILES_AT_ONCE = 30, 6  # at 1440 × 900, with those just below the edge; as in grid.js


def click(person: Person, population: str | None) -> None:
    """Until the maps, the tree and the outlines have all arrived."""
    person.change({"focus.population": population, "gating.selected": population})
    person.follow(False, tally := Tally())
    person.finish()
    assert not tally.errors, tally.errors


def clicks(person: Person, path: Path) -> Iterator[tuple[object, ...]]:
    person.add_files(path)
    keys: list[str] = []
    for count in (7, 20):
        keys += (new := person.add_gates(count - len(keys)))
        click(person, None)  # which counts them all
        first, again = (
            statistics.median(milliseconds(partial(click, person, key), 1) for key in new[-4:])
            for _ in range(2)
        )
        yield f"A click on a population, {count} gates on 10 M events", first, again


def tiles_in_view(person: Person) -> None:
    person.painted("list-compared")
    tiles = person.painted("lay-out-grid")["data"]["grid"]["tiles"]
    for start in range(0, TILES_IN_VIEW, TILES_AT_ONCE):
        person.state["tiles"] = tiles | {"ids": tiles["ids"][start : start + TILES_AT_ONCE]}
        assert len(person.painted("draw-tiles")["html"]) == TILES_AT_ONCE


def grid(person: Person, folder: Path) -> tuple[object, ...]:
    person.run("new-experiment")
    person.add_files(*write_wells(folder, 400, 20_000))
    person.add_gates(1)
    first, again = (milliseconds(partial(tiles_in_view, person), repeats) for repeats in (1, 5))
    return f"The {TILES_IN_VIEW} tiles in view of 400, of 20,000 events each", first, again


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "data")) as server:
        folder, person = Path(scratch), Person(server, Tube())
        rows = [*clicks(person, person.tube.write(folder / "large.fcs", 10)), grid(person, folder)]
        table(["Through the page’s requests", "First time, ms", "Again, ms"], rows)


if __name__ == "__main__":
    main()
