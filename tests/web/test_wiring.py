"""The page's callbacks: names are checked, failures are recovered from, and Dash's dev tools work."""

import re
from pathlib import Path

import pytest
from dash import Dash, Input, Output

from flowviz.web import layout
from flowviz.web.app import create_app
from flowviz.web.sections import FOCUS
from flowviz.web.wiring import registry
from flowviz.web.wiring.sections import SECTIONS
from tests.page import MAP, Page
from tests.server.lab import Server

SCRIPTS = "\n".join(
    path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "assets/scripts").glob("*.js")
)


@pytest.mark.parametrize("mistyped", [Input("bandwith", "value"), Input("bandwidth", "valeu")], ids=str)
def test_a_mistyped_id_or_property_stops_the_app_from_starting(mistyped, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_callbacks", [])
    registry.callback(print, lambda: [Output("notices", "title"), mistyped])
    with pytest.raises(ValueError, match=f"{mistyped}, which is in no layout"):
        create_app(tmp_path)


def test_a_repeated_id_or_a_mistyped_field_is_refused():
    with pytest.raises(ValueError, match=r"Two components have the id .*'app'"):
        registry.register(Dash(), [layout.shell(), layout.shell()])
    with pytest.raises(KeyError, match="zooom"):
        FOCUS["zooom"]
    with pytest.raises(KeyError, match="zooom"):
        FOCUS.set(zooom=None)


def named(pattern):
    found = set(re.findall(pattern, SCRIPTS))
    assert found, pattern
    return found


def test_every_action_painter_and_section_that_a_script_names_exists(app):
    inputs = {each["id"] for callback in app.callback_map.values() for each in callback["inputs"]}
    assert {f"do-{name}" for name in named(r'flowviz\.run\("([^"]+)"')} - inputs == set()
    assert {f"{name}-request" for name in named(r'flowviz\.repaint\("([^"]+)"')} - inputs == set()
    assert {f"view-{name}" for name in named(r'flowviz\.[gs]et\("([^"]+)"')} - SECTIONS.keys() == set()
    fields = named(r'flowviz\.get\("([^"]+)", "([^"]+)"')
    for section, changes in named(r'flowviz\.set\("([^"]+)", \{([^{}]*)\}'):
        fields |= {(section, field) for field in re.findall(r"(?:^|,)\s*(\w+)\s*(?=:|,|$)", changes)}
    assert {(s, f) for s, f in fields if f not in SECTIONS[f"view-{s}"].model.model_fields} == set()


def test_every_function_that_a_clientside_callback_calls_is_in_a_script(app):
    page = app.server.test_client().get("/").text
    called = set(re.findall(r"=> flowviz\.(\w+)\(", page))
    assert "requestPainting" in called
    assert called - named(r"flowviz\.(\w+) = ") == set()


def test_a_drag_recovers_from_a_failed_request_and_from_a_restart(tab, tmp_path):
    def drag_by(pixels):
        thumb = page.find("#bandwidth [role=slider]").rect
        x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
        page.mouse("Pressed", x, y)
        page.mouse("Moved", x + pixels, y, buttons=1)
        page.mouse("Released", x + pixels, y)

    def lines():
        return page.trace(MAP, "contours")["x"].tobytes()

    with Server(tmp_path / "data") as server:
        page = Page(tab).without_surface().open(server.url)
        page.js(
            """const send = fetch;
            window.failed = 0;
            window.fetch = (to, request) => String(request?.body).includes("draw-maps-painting") && !failed++
              ? Promise.resolve(new Response("", { status: 502 })) : send(to, request);"""
        )
        automatic = lines()
        drag_by(40)
        page.until(lambda: lines() != automatic)
        page.settle()
        assert page.js("return failed") > 1

        wider = lines()
        server.kill()
        drag_by(40)
        page.until(lambda: "not answering" in page.text("#connection"))
        server.start()
        page.until(lambda: lines() != wider and page.text("#connection") == "")
        page.settle()
        page.click("#sidebar .link", "Automatic")
        assert lines() == automatic


class TestDevTools:
    @pytest.fixture
    def app(self, app):
        app.enable_dev_tools(debug=True, dev_tools_hot_reload=False, dev_tools_disable_version_check=True)
        return app

    def test_they_report_no_error(self, page):
        page.draw("quadrant", (0.4, 0.4))
        page.click("#show-matrix")
        page.until(lambda: page.texts("#matrix-table td"))
        for name in ("estimators", "maps"):
            page.go_to(name)
        assert page.texts(".dash-fe-error__title") == []
        assert page.texts(".test-devtools-error-count") == []
        assert "Callbacks" in page.texts(".dash-debug-menu__content")[0]
