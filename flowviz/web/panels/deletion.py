"""Deleting an experiment, which Undo takes back. Its own history goes with it, so the tab remembers this."""

from flowviz.analysis.settings import Settings
from flowviz.web.storage.experiments import Listing
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.sections import Changes, Section

_MOST_REMEMBERED = 20


class Deletion(Settings):
    experiment: str
    then_shown: str  # the experiment on show afterwards
    at_step: str  # of that one's history; its later changes are undone first


class Deletions(Settings):
    made: tuple[Deletion, ...] = ()


DELETIONS = Section("deletions", Deletions)


def last_deleted(tab: Tab) -> Listing | None:
    """The deleted experiment that Undo would bring back now, if any."""
    for deletion in reversed(tab.read(DELETIONS).made):
        if deletion.then_shown == tab.focus.experiment and deletion.at_step == tab.experiments.step(
            deletion.then_shown
        ):
            deleted = tab.experiments.listing(deleted=True)
            if found := next((each for each in deleted if each.id == deletion.experiment), None):
                return found
    return None


@Action
def delete_experiment(tab: Tab, experiment_id: str) -> Outcome:
    name = tab.experiments.open(experiment_id).document.name
    tab.experiments.delete(experiment_id)
    changes = tab.catch_up()
    shown = tab.after(changes).focus.experiment
    deletion = Deletion(experiment=experiment_id, then_shown=shown, at_step=tab.experiments.step(shown))
    made = Deletions(made=(*tab.read(DELETIONS).made, deletion)[-_MOST_REMEMBERED:])
    return Outcome(
        changes | DELETIONS.replace(made) | tab.refresh(), f"{name} was deleted. Undo brings it back."
    )


@Action
def restore_experiment(tab: Tab, experiment_id: str) -> Changes:
    return restored(tab, experiment_id)


def restored(tab: Tab, experiment_id: str) -> Changes:
    """Bring a deleted experiment back, and show it."""
    tab.experiments.restore(experiment_id)
    others = tuple(each for each in tab.read(DELETIONS).made if each.experiment != experiment_id)
    return tab.open_experiment(experiment_id) | DELETIONS.replace(Deletions(made=others)) | tab.refresh()
