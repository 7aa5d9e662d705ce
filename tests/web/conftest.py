import threading

import pytest
from werkzeug.serving import make_server

from flowviz.web.app import create_app
from tests.page import Page
from tests.tabs import visiting


@pytest.fixture
def app(tmp_path):
    """A dashboard with an empty workspace."""
    return create_app(tmp_path / "data")


@pytest.fixture
def url(app):
    """Its address. The system picks the port, so tests that run side by side never share one."""
    server = make_server("127.0.0.1", 0, app.server, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    thread.join()


@pytest.fixture
def page(url, tab, request):
    """The dashboard, freshly opened at 1440 × 900. Any error in the browser's console fails the test."""
    opened = Page(tab) if request.node.get_closest_marker("surface") else Page(tab).without_surface()
    opened.open(url)
    yield opened
    assert opened.errors() == []


@pytest.fixture
def visit(tmp_path):
    """A tab on an empty workspace, with no browser."""
    with visiting(tmp_path / "data") as opened:
        yield opened
