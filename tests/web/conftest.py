import logging
import threading

import pytest
from werkzeug.exceptions import NotFound
from werkzeug.serving import make_server

from flowviz.web.app import create_app
from tests.page import Page
from tests.tabs import visiting


@pytest.fixture
def app(tmp_path):
    """A dashboard with an empty workspace."""
    return create_app(tmp_path / "data")


@pytest.fixture(scope="session")
def page_server():
    """One address for all tests, so that the browser keeps Plotly and Dash compiled from one to the next.

    The system picks the port, so tests that run side by side never share one.
    """
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # a line for each request would bury a failure
    server = make_server("127.0.0.1", 0, NotFound(), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def url(app, page_server):
    page_server.app = app.server
    return f"http://127.0.0.1:{page_server.port}"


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
