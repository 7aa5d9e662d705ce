"""A tab with no browser, for calling the functions behind the page's actions and painters."""

import shutil
from contextlib import contextmanager
from secrets import token_hex

from pydantic_core import to_jsonable_python

from flowviz.web.app import create_app
from flowviz.web.intake import Destination, take_in
from flowviz.web.panels.loading import add_uploads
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

    def send(self, files):
        """Upload (name, path) pairs as one drop, and return its id."""
        workspace, to = (
            self.tab.workspace,
            Destination(drop=token_hex(8), experiment=self.tab.focus.experiment),
        )
        for position, (name, path) in enumerate(files):
            with workspace.scratch(path.stat().st_size) as upload:
                shutil.copyfile(path, upload.file)
                take_in(workspace, name, upload, to.but(position=position))
        return to.drop

    def drop(self, *paths):
        """Drop files or folders, and return the summary as (name, fate, text) lines."""
        files = [
            (file.relative_to(path.parent).as_posix(), file)
            for path in paths
            for file in (path, *path.rglob("*"))
            if file.is_file()
        ]
        summary = self.run(add_uploads, self.send(files)).data["drop-summary"]
        return [tuple(line.values()) for line in summary]

    def upload(self, *paths):
        """Add files to the experiment, and show the first."""
        assert {fate for _, fate, _ in self.drop(*paths)} == {"added"}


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
