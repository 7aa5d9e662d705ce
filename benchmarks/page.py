"""In Chromium: a slider key to four maps painted, beside plain Plotly; a drag; and a plate of 96 samples."""

import logging
import statistics
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, dcc, html
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys
from waitress.server import create_server

import flowviz
from benchmarks import page_requests
from benchmarks.report import table
from benchmarks.tubes import write_tube, write_wells
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.projection import place
from flowviz.density.contours.rules import RULES
from tests.browser import chromium_options
from tests.page import Page
from tests.server.lab import Server

MAPS = [f"map-{rule}" for rule in RULES]
KEYS = 11
SWEEPS = 12  # of a drag, each across the middle third of the slider

# The same clock for both pages: from the key's own time stamp until the lines of all four maps have
# changed in the document, and the frame that shows them has been drawn.
CLOCK = """
window.took = null;
addEventListener("keydown", ({ timeStamp }) => {
  const waiting = new Set(arguments[0]);
  for (const id of waiting) {
    new MutationObserver((changes, observer) => {
      const isLine = ({ target, addedNodes }) => [target, ...addedNodes].some(
        (node) => node.closest?.(".contourlevel, .preview, .scatterlayer .lines"));
      if (!changes.some(isLine)) return;
      observer.disconnect();
      waiting.delete(id);
      const stop = () => (took = performance.now() - timeStamp);
      if (!waiting.size) requestAnimationFrame(() => setTimeout(stop));
    }).observe(document.getElementById(id), { subtree: true, childList: true, attributeFilter: ["d"] });
  }
}, { capture: true, once: true });
"""
# Counts the frames that show new lines on the last map, and the slider's steps, while the button is down.
COUNTER = """
const count = (window.dragged = { pictures: 0, steps: 0 });
let isNew = false;
const lines = new MutationObserver(() => (isNew = true));
const steps = new MutationObserver((changes) => (count.steps += changes.length));
function frame() {
  [count.pictures, isNew] = [count.pictures + isNew, false];
  if (!count.seconds) requestAnimationFrame(frame);
}
addEventListener("pointerdown", ({ timeStamp: started }) => {
  lines.observe(document.getElementById(arguments[0]), { subtree: true, childList: true });
  steps.observe(document.querySelector("#bandwidth [role=slider]"), { attributeFilter: ["aria-valuenow"] });
  frame();
  addEventListener("pointerup", ({ timeStamp }) => {
    [lines, steps].forEach((observer) => observer.disconnect());
    count.seconds = (timeStamp - started) / 1000;
  }, { capture: true, once: true });
}, { capture: true, once: true });
"""
TILES_IN_VIEW_DRAWN = """
const tiles = [...document.querySelectorAll(".tile")];
const inView = tiles.filter((t) => t.getBoundingClientRect().top < innerHeight);
return inView.length > 0 && inView.every((tile) => !tile.matches(".stale"));
"""


def key_to_paint(page: Page, rest) -> float:
    times = []
    for key in range(KEYS):
        rest()
        page.js(CLOCK, MAPS)
        page.find("#bandwidth [role=slider]").send_keys(Keys.ARROW_LEFT if key % 2 else Keys.ARROW_RIGHT)
        time.sleep(0.3)  # asking sooner would compete with the painting
        times.append(page.until(lambda: page.js("return took")))
    return statistics.median(times)


def drag(page: Page) -> tuple[float, float]:
    """Pictures and steps of the slider a second, between half and twice the automatic width."""
    page.settle()
    knob = page.find("#bandwidth [role=slider]")
    step = page.find("#bandwidth .dash-slider-root").rect["width"] / 60
    x, y = knob.rect["x"] + knob.rect["width"] / 2, knob.rect["y"] + knob.rect["height"] / 2
    there_and_back = [*range(10), *range(10, -10, -1), *range(-10, 0)]
    mouse = ActionBuilder(page.driver, duration=0)  # the browser takes one move for each frame
    mouse.pointer_action.move_to_location(x, y).pointer_down()
    for position in [*there_and_back * (SWEEPS // 2), 0]:
        mouse.pointer_action.move_to_location(x + step * position, y)
    mouse.pointer_action.pointer_up()
    page.js(COUNTER, MAPS[-1])
    mouse.perform()
    counted = page.js("return dragged")
    return counted["pictures"] / counted["seconds"], counted["steps"] / counted["seconds"]


def plain_plotly(path: Path) -> Dash:
    """Four go.Contour maps with 3,000 marker dots each, on densities that were estimated beforehand."""
    sample = flowviz.read(path)
    plane = default_plane(sample)
    points = np.column_stack([place(sample, axis, "file").positions for axis in (plane.x, plane.y)])
    automatic = np.array(flowviz.estimate(points).bandwidth)
    densities = [flowviz.estimate(points, bandwidth=automatic * 2 ** (step / 10)) for step in (0, 1)]
    app = Dash(__name__)
    graphs = [
        dcc.Graph(id=each, style={"width": 330, "height": 330, "display": "inline-block"}) for each in MAPS
    ]
    app.layout = html.Div([dcc.Slider(0, 1, 1, value=0, id="bandwidth", updatemode="drag"), *graphs])

    @app.callback([Output(each, "figure") for each in MAPS], Input("bandwidth", "value"))
    def redraw(step):
        (x, y), z = densities[step].axes, densities[step].values.T
        traces = [
            go.Contour(x=x, y=y, z=z, contours_coloring="lines", ncontours=12, showscale=False),
            go.Scatter(x=points[:3000, 0], y=points[:3000, 1], mode="markers", marker_size=2),
        ]
        return [go.Figure(traces, {"margin": {"l": 50, "r": 10, "t": 20, "b": 40}}) for _ in MAPS]

    return app


def main() -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch, webdriver.Chrome(chromium_options()) as driver:
        folder, page = Path(scratch), Page(driver)
        sizes = {"10,000": 10_000, "1 M": 1_000_000, "10 M": 10_000_000}
        paths = {name: write_tube(folder / f"{n}.fcs", n, seed=5) for name, n in sizes.items()}
        plain_server = create_server(plain_plotly(paths["1 M"]).server, host="127.0.0.1", port=0)
        threading.Thread(target=plain_server.run, daemon=True).start()
        page.resize(1440, 900)
        driver.get(f"http://127.0.0.1:{plain_server.effective_port}/")
        page.until(lambda: len(page.texts(".contourlayer")) == 4)
        plain = key_to_paint(page, lambda: time.sleep(1))

        with Server(folder / "data") as server:
            page.open(server.url)

            def rows():
                for name, path in paths.items():
                    page.upload(path)
                    ours = key_to_paint(page, lambda: (page.settle(), time.sleep(1)))
                    yield name, ours, plain, plain / ours, *drag(page)

            in_a_drag = ["Pictures a second in a drag", "Steps a second"]
            table(["Events", "Key to four maps painted, ms", "Plain Plotly, ms", "Ratio", *in_a_drag], rows())

        with Server(folder / "plate") as server:
            page.open(server.url)
            page.upload(*write_wells(folder, 96, 50_000))
            page.press("#tool-quadrant", Keys.ENTER)
            started = time.perf_counter()
            page.find("nav a[href='#compare']").click()
            page.until(lambda: page.js(TILES_IN_VIEW_DRAWN))
            table(
                ["The first screen of 96 gated samples of 50,000 events, s"],
                [[time.perf_counter() - started]],
            )
    page_requests.main()


if __name__ == "__main__":
    main()
