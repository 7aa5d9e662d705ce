"""A large tube's statistics, as a job: sorting its columns takes seconds, and hundreds of megabytes."""

from collections.abc import Callable
from functools import cache, partial

from pydantic import TypeAdapter

from flowviz.analysis.settings import Plane
from flowviz.analysis.tables import statistics
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import Statistics
from flowviz.web.jobs import Job, Task, within_bounds
from flowviz.web.mode_search import Search

FORMAT_VERSION = 1  # of the kept results; raise it when the same tube would give another table

Table = tuple[Statistics, dict[str, str]]


def statistics_job(search: Search) -> tuple[Job, Task]:
    """For the tube and the gates of a tab's `search`. The job is named by what decides its result."""
    plane = search.plane
    deciding = plane.model_dump_json(include={"selection": {"gates"}, "compensated": True, "matrix": True})
    job = Job.named(search.workspace.folder, "statistics", FORMAT_VERSION, search.source, deciding)
    return job, partial(_record, search.opener, plane)


def read_statistics(record: bytes) -> Table:
    return _records().validate_json(record)


@cache
def _records() -> TypeAdapter[Table]:
    return TypeAdapter(Table)


def _record(opener: Callable[[], Sample], plane: Plane, progress: Callable[[float], object]) -> bytes:
    with within_bounds(progress):
        return _records().dump_json(statistics(opener(), plane))
