"""One population's events, from one tube as FCS or CSV, or from many as a zip of FCS files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from flowviz.analysis import gating
from flowviz.analysis.tables import csv_chunks
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.names import without_ending
from flowviz.experiment.tube import Tube
from flowviz.io.fcs_writing import fcs_chunks
from flowviz.io.zip_writing import Member, safe_name, zip_chunks
from flowviz.progress import tracked


def file_name(tube: Tube, population: str | None) -> str:
    stem = without_ending(tube.name)
    return safe_name(f"{stem} - {tube.gates.population(population).name}" if population else stem) + ".fcs"


def population_fcs(tube: Tube, population: str | None, all_keywords: bool = False) -> Iterator[bytes]:
    """The FCS file of the population with this id, under the tube's own gates and compensation."""
    return fcs_chunks(*_events(tube, population), all_keywords)


def population_csv(tube: Tube, population: str | None) -> Iterator[bytes]:
    """The same events as a table, whose values are compensated."""
    return csv_chunks(*_events(tube, population))


def _events(tube: Tube, population: str | None) -> tuple[Sample, gating.Mask | None]:
    if reason := _refusal(tube, population):
        raise FlowvizError(f"{tube.name} cannot be exported. {reason}")
    return compensate(tube.sample, tube.compensation), gating.selected_once(
        tube.sample, tube.gates, population
    )


def _refusal(tube: Tube, population: str | None) -> str:
    """Why the population cannot be gated in this tube. Else empty."""
    if population is not None and population in tube.gates:
        gating.count_together(tube.sample, tube.gates, [population])
    return tube.count(population).reason


def left_out(tubes: Sequence[Tube], population: str | None) -> str:
    """Names the tubes in which the population cannot be gated, with the first one's reason. Else empty."""
    reasons = {tube.name: reason for tube in tubes if (reason := _refusal(tube, population))}
    return f"Left out: {', '.join(reasons)}. {next(iter(reasons.values()))}" if reasons else ""


def population_zip(
    tubes: Sequence[Tube], population: str | None, all_keywords: bool = False
) -> Iterator[bytes]:
    """A zip with `population_fcs` of each tube. Those `left_out` are named in a note inside it."""
    gated, note = [tube for tube in tubes if not _refusal(tube, population)], left_out(tubes, population)
    if not gated:
        raise FlowvizError(f"There is no tube to export. {note}".strip())

    def members() -> Iterator[Member]:
        taken = set()
        for number, tube in enumerate(tracked(gated), start=1):
            name = file_name(tube, population)
            while name.casefold() in taken:
                name = name.removesuffix(".fcs") + f" ({number}).fcs"
            taken.add(name.casefold())
            yield name, population_fcs(tube, population, all_keywords)
        if note:
            yield "Tubes left out.txt", [note.encode()]

    return zip_chunks(members())


def write_file(path: str | os.PathLike[str], chunks: Iterable[bytes], inputs: Iterable[Path | None]) -> None:
    """Put a whole file at `path` or, after a refusal, leave what was there. It is never one of `inputs`."""
    target = Path(path)
    if target.exists() and any(each and each.exists() and target.samefile(each) for each in inputs):
        raise FlowvizError(f"{target.name} is one of this experiment's samples. Give another name.")
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(target)
    except OSError as error:
        raise FlowvizError(f"Cannot write {target}. {error.strerror or 'The system refused'}.") from None
    finally:
        draft.unlink(missing_ok=True)
