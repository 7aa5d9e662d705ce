"""Runs the dashboard under waitress."""

import logging
import webbrowser
from pathlib import Path

from waitress.server import create_server

from flowviz.io.limits import MAX_FILE_BYTES
from flowviz.web.app import create_app


def serve(host: str, port: int, data_dir: Path, open_browser: bool) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(data_dir).server,
        host=host,
        port=port,
        threads=8,
        max_request_body_size=MAX_FILE_BYTES + 1,
        recv_bytes=1 << 20,
    )
    url = f"http://{host}:{port}/"
    print(f"flowviz is at {url} (Ctrl+C stops it)", flush=True)
    if open_browser:
        webbrowser.open(url)
    server.run()
