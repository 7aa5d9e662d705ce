"""What deserves a second look in a sample. The table of samples shows these in its notes."""

from collections.abc import Callable

from flowviz.analysis.modes import fingerprint
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.roster import Roster
from flowviz.experiment.runs import is_checked, run_of

Flag = Callable[[Roster, SampleEntry], str]  # a sentence, or nothing


def event_count(sample: Sample) -> int:
    return sample.n_events


def _unlike_the_panel(roster: Roster, entry: SampleEntry) -> str:
    return roster.standing(entry).differences


def _empty(roster: Roster, entry: SampleEntry) -> str:
    return "" if roster.survey.about(entry, event_count) else "It holds no events."


def _twice(roster: Roster, entry: SampleEntry) -> str:
    if not roster.survey.about(entry, event_count):
        return ""
    others = [each.name for each in roster.alike(entry, fingerprint) if each.id != entry.id]
    more = f" and {len(others) - 1} more" if len(others) > 1 else ""
    return f"It holds the same events as {others[0]}{more}." if others else ""


def _unsteady(roster: Roster, entry: SampleEntry) -> str:
    """It is slow to find, so it shows only once `runs.check_runs` has come to this sample."""
    return run_of(roster, entry).note if is_checked(roster, entry) else ""


# A new kind of flag is one more entry. `roster.survey.about` reads each file only once for it.
FLAGS: tuple[Flag, ...] = (_unlike_the_panel, _twice, _empty, _unsteady)


def flags_of(roster: Roster, entry: SampleEntry) -> list[str]:
    """Each flag that a sample has or, if its file cannot be read, the reason."""
    try:
        return [words for flag in FLAGS if (words := flag(roster, entry))]
    except FlowvizError as refusal:
        return [str(refusal)]
