"""A tab with no browser, for calling the functions behind the page's actions and painters."""

from contextlib import contextmanager

from pydantic_core import to_jsonable_python

from flowviz.web.app import create_app
from flowviz.web.panels.samples import Uploaded, add_uploads
from flowviz.web.session import first_view
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Outcome
from flowviz.web.wiring.sections import Changes


class Visit:
    """Keeps a view between calls, as the browser does."""

    def __init__(self):
        self._stores = first_view({}).stores

    @property
    def tab(self):
        return Tab(self._stores)

    def change(self, changes):
        changed = self.tab.after(changes)
        self._stores = changed.after(changed.catch_up()).stores

    def run(self, action, *arguments):
        """Apply what the action changes in the view, and return its result. A refusal is raised."""
        result = action.function(self.tab, *arguments)
        changes = result.changes if isinstance(result, Outcome) else result
        self.change(changes if isinstance(changes, Changes) else Changes())
        return result

    def paint(self, painter):
        return painter.function(self.tab)

    def texts(self, painter, element_id):
        """The pieces of text that a painter puts in an element, in order."""
        markup = self.paint(painter).html[element_id]
        return list(_texts(to_jsonable_python(markup, fallback=lambda part: part.to_plotly_json())))

    def upload(self, *paths):
        """Add files to the experiment, and show the first."""
        added = []
        for path in paths:
            with path.open("rb") as file:
                entries, refusals = self.tab.workspace.add(path.name, file)
            assert refusals == []
            added += [entry.id for entry in entries]
        self.run(add_uploads, Uploaded(ids=tuple(added), experiment=self.tab.focus.experiment, show=True))


def _texts(markup):
    if isinstance(markup, list):
        for part in markup:
            yield from _texts(part)
    elif isinstance(markup, dict):
        yield from _texts(markup["props"].get("children") or [])
    else:
        yield str(markup)


@contextmanager
def visiting(data_dir):
    with create_app(data_dir).server.test_request_context():
        yield Visit()
