"""How the page and the server talk.

The browser holds one JSON state: settings and ids, never events. Controls are bound to paths in it.
When a path changes, the browser asks for each frame that watches it, with at most one request in
flight for a frame and the latest state winning. An action is asked for once, and may change the state.
"""

import base64
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import flask
from dash.development.base_component import Component
from pydantic_core import to_json

from flowviz.analysis.settings import Settings, View
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.web.workspace import Workspace

S = TypeVar("S", bound=Settings)
C = TypeVar("C", bound=Component)
Json = dict[str, Any]
Codec = Literal["same", "percent", "log2", "automatic", "ticked"]  # between a control's value and the state's

LARGEST_REQUEST = 16 << 20


class Choice(Settings):
    id: str
    dataset: int = 0

    @property
    def key(self) -> str:
        return f"{self.id}/{self.dataset}"


class Matrices(Settings):
    """The matrices that the user gave to samples, by the key of their `Choice`."""

    matrices: dict[str, NamedMatrix | None]


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    state: Json
    argument: Any = None  # an action's

    def section(self, name: str, model: type[S]) -> S:
        return model.parse(self.state.get(name, {}))

    @cached_property
    def choice(self) -> Choice:
        return self.section("sample", Choice)

    @cached_property
    def sample(self) -> Sample:
        return self.workspace.sample(self.choice.id, self.choice.dataset)

    @cached_property
    def view(self) -> View:
        return self.section("view", View)

    @property
    def file(self) -> bytes:
        """The content of the file that a `reads_file` button was given."""
        try:
            return base64.b64decode(self.argument, validate=True)
        except (TypeError, ValueError):
            raise FlowvizError("The file did not arrive whole. Try again.") from None

    def matrix_of(self, choice: Choice) -> NamedMatrix | None:
        return Matrices.parse({"matrices": self.state.get("matrices", {})}).matrices.get(choice.key)


@dataclass
class Update:
    """What to change in the page. All but `state` are keyed by element id."""

    plots: dict[str, Json] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    props: dict[str, Json] = field(default_factory=dict)  # of Dash components
    html: dict[str, Sequence[Component | Json | str]] = field(default_factory=dict)  # plain elements
    state: Json = field(default_factory=dict)  # by dotted path
    data: Json = field(default_factory=dict)  # for scripts that listen with `flowviz.onData`
    again_in: float = 0.0  # seconds after which to ask for this frame again, to follow long work


@dataclass(frozen=True)
class Download:
    """What an action returns in place of an update, to have the browser save a file."""

    name: str
    chunks: Iterable[bytes]


Handler = Callable[[Request], Update | Download]

routes = flask.Blueprint("live", __name__)

_handlers: dict[str, Handler] = {}
_frames: dict[str, Json] = {}
_bindings: dict[str, Json] = {}
_sections: dict[str, Settings] = {}
_preparations: list[Callable[[Request], None]] = []


def frame(
    name: str, watches: list[str], when: str = "", region: str = "", settled: bool = False
) -> Callable[[Handler], Handler]:
    """Keep part of the page up to date with the `watches` paths, while the condition `when` holds.

    A refusal is shown over the element `region`. A `settled` frame is slow to paint, so it waits until
    the controls are at rest.
    """
    _frames[name] = {"name": name, "watches": watches, "when": when, "region": region, "settled": settled}
    return action(name)


def action(name: str) -> Callable[[Handler], Handler]:
    """Something that a button or a script asks for by name. A refusal is shown as a notice."""
    return lambda handler: _handlers.setdefault(name, handler)


def preparation(prepare: Callable[[Request], None]) -> Callable[[Request], None]:
    """Something quick to do before every frame and action, such as filling a cache from disk."""
    _preparations.append(prepare)
    return prepare


def section(name: str, defaults: Settings) -> None:
    """Give a page or panel its own part of the state."""
    _sections[name] = defaults


def bound(
    control: C, path: str, codec: Codec = "same", resets: Mapping[str, Any] | None = None, runs: str = ""
) -> C:
    """Tie a control to a path. A change also sets `resets`, or only `runs` an action with the value."""
    control_id = control.id  # type: ignore[attr-defined]
    tie = {"path": path, "codec": codec, "resets": resets, "runs": runs}
    _bindings[control_id] = {"id": control_id, "options": getattr(control, "options", None), **tie}
    return control


def shown_when(condition: str) -> Json:
    """Attributes that show an element only while, say, "page=maps|modes & page!=learn & path & !path"."""
    return {"data-when": condition}


def sets(changes: Mapping[str, Any]) -> Json:
    """Attributes that make a click change the state."""
    return {"data-set": json.dumps(changes)}


def runs(name: str, argument: Any = None, confirm: str = "") -> Json:
    """Attributes that make a click run an action."""
    return {"data-run": json.dumps({"name": name, "argument": argument, "confirm": confirm})}


def reads_file(name: str, accept: str) -> Json:
    """Attributes that make a click ask for a small file, and run an action on it."""
    return {"data-read": json.dumps({"name": name, "accept": accept})}


def default_sections() -> Json:
    return {name: defaults.model_dump(mode="json") for name, defaults in _sections.items()}


def wiring() -> Json:
    return {"frames": list(_frames.values()), "bindings": list(_bindings.values())}


@routes.post("/live/<name>")
def _answer(name: str) -> flask.Response:
    flask.request.max_content_length = LARGEST_REQUEST
    body = flask.request.get_json()
    if name not in _handlers or not isinstance(body, dict) or not isinstance(body.get("state"), dict):
        flask.abort(404 if name not in _handlers else 400)
    request = Request(flask.g.workspace, body["state"], body.get("argument"))
    try:
        for prepare in _preparations:
            prepare(request)
        answer = _handlers[name](request)
    except FlowvizError as refusal:
        return flask.jsonify(refusal=str(refusal))
    if isinstance(answer, Download):
        named = {"X-File-Name": quote(answer.name)}
        return flask.Response(answer.chunks, headers=named, mimetype="application/octet-stream")
    return flask.Response(
        to_json(vars(answer), fallback=Component.to_plotly_json), mimetype="application/json"
    )
