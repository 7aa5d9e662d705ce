import pytest

from flowviz.web.app import create_app
from tests.page import Page


@pytest.fixture
def url(dash_thread_server, tmp_path):
    """The address of a dashboard with an empty workspace."""
    dash_thread_server(create_app(tmp_path / "data"))
    return dash_thread_server.url


@pytest.fixture
def page(url, tab, request):
    """The dashboard, freshly opened at 1440 × 900. Any error in the browser's console fails the test."""
    opened = Page(tab) if request.node.get_closest_marker("surface") else Page(tab).without_surface()
    opened.open(url)
    yield opened
    assert opened.errors() == []
