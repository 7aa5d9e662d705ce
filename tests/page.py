"""The dashboard in a browser, driven the way a user drives it."""

import base64
from pathlib import Path

import numpy as np
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 40  # seconds
SMALL_SCREENS = ((1366, 650), (1280, 720))
MAP = "map-probability"


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url, width=1440, height=900):
        self.resize(width, height)
        self.driver.get(url)
        self.settle()
        return self

    def without_surface(self):
        """For tests that are not about it: with no graphics card, it takes most of their time."""
        skip = """{ const send = fetch;
            window.fetch = async (to, request) => {
              if (!request?.body?.includes?.("draw-surface-painting")) return send(to, request);
              const rest = JSON.stringify({ text: {}, html: {}, changes: [] });
              const data = { number: JSON.parse(request.body).inputs[0].value.number, plots: {}, rest };
              return Response.json({ multi: true, response: { "draw-surface-painting": { data } } });
            }; }"""
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": skip})
        return self

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def delay(self, milliseconds):
        """Give every request this much latency."""
        conditions = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        self.driver.execute_cdp_cmd("Network.enable", {})
        self.driver.execute_cdp_cmd(
            "Network.emulateNetworkConditions", {**conditions, "latency": milliseconds}
        )

    def js(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.js("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def texts(self, selector):
        return self.js(
            "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)", selector
        )

    def value(self, selector):
        return self.find(selector).get_attribute("value")

    def note(self, plot_id=MAP):
        """What stands above a map, such as "6,000 events · compensated"."""
        return self.texts(f"#{plot_id} .annotation-text")[0]

    def counts(self):
        """The events of each population in the list, by name. None where the sample cannot have it."""
        cells = self.texts("#populations .line > :nth-child(-n + 2)")
        names, counts = cells[::2], cells[1::2]
        numbers = [int(count.replace(",", "")) if count[0].isdigit() else None for count in counts]
        return dict(zip(names, numbers, strict=True))

    def clipped(self, sideways="#statistics-table, #matrix-table, #page-results .scrolls"):
        """Each text on show, in plots too, with a number that is cut off. An open dialog is checked alone.

        What is scrolled out of sight downwards is not cut off, nor sideways in what matches `sideways`.
        """
        return self.js(Path(__file__).with_name("clipped.js").read_text(encoding="utf-8"), sideways)

    def covered(self, selector):
        """The controls that this element, or anything in it, lies on top of."""
        return self.js(
            """const cover = document.querySelector(arguments[0]);
            return [...document.querySelectorAll("a, button, input, label")].filter((control) => {
              const { left, right, top, bottom } = control.getBoundingClientRect();
              const stacks = [left + 1, right - 1].flatMap((x) =>
                [top + 1, bottom - 1].map((y) => document.elementsFromPoint(x, y)));
              const isUnder = (stack) => stack.includes(control) && cover.contains(stack[0]);
              return !cover.contains(control) && stacks.some(isUnder);
            }).map((control) => control.id || control.textContent)""",
            selector,
        )

    def clipped_on_small_screens(self, **options):
        """`clipped` at each of the `SMALL_SCREENS`. The window keeps the last size."""
        found = []
        for width, height in SMALL_SCREENS:
            self.resize(width, height)
            self.settle()
            found += [f"{text} (at {width} × {height})" for text in self.clipped(**options)]
        return found

    def state(self, path):
        """Part of the view, such as "focus.zoom"."""
        return self.js("return flowviz.get(...arguments[0])", path.split("."))

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: condition())

    def settle(self):
        """Wait until nothing has been uploading, pending or stale for a moment."""
        self.driver.set_script_timeout(PATIENCE)
        self.driver.execute_async_script(
            """const done = arguments[0];
            let [calm, drawn] = [0, true];
            const timer = setInterval(() => {
              const idle = document.querySelector("body[aria-busy=false]:has(.page) #upload-progress:empty")
                && !document.querySelector("._dash-loading-callback");
              // Some updates begin with a frame, and on a busy machine frames lag far behind timers.
              calm = idle ? calm + (drawn || document.hidden) : 0;
              if (drawn) requestAnimationFrame(() => (drawn = true));
              drawn = false;
              if (calm > 4) done(clearInterval(timer));
            }, 30);"""
        )

    def click(self, selector, text=None):
        """Click the first visible match or, with `text`, the first whose text starts with it."""
        find = """return [...document.querySelectorAll(arguments[0])].find(
            (n) => n.checkVisibility() && n.textContent.startsWith(arguments[1]))"""
        element = self.until(lambda: self.js(find, selector, text or ""))
        self.js("arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })", element)
        element.click()
        self.settle()

    def choose(self, menu_id, text):
        self.find(f"#{menu_id}").click()
        # A frame after it opens, a menu scrolls to its chosen option and focuses it, moving the others.
        self.until(lambda: self.js("return document.activeElement.closest('.dash-dropdown-content')"))
        self.click(".dash-dropdown-content .dash-dropdown-option", text)

    def type(self, selector, text):
        box = self.find(selector)
        box.click()
        self.js("arguments[0].select()", box)
        box.send_keys(text or Keys.BACKSPACE, Keys.ENTER)
        self.settle()

    def press(self, selector, *keys):
        self.js("arguments[0].focus()", self.find(selector))
        self.keys(*keys)
        self.settle()

    def upload(self, *paths):
        self.find("#files").send_keys("\n".join(map(str, paths)))
        self.settle()

    def give_file(self, button, path):
        """Click a button that asks for a small file, and pick this one."""
        self.find(button).click()
        self.until(lambda: self.js("return document.querySelector('.small-file')")).send_keys(str(path))
        self.settle()

    def mouse(self, kind, x, y, **details):
        """One raw mouse event at a place in the window."""
        event = {"type": f"mouse{kind}", "x": x, "y": y, "button": "left", "clickCount": 1, **details}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def click_at(self, pixel):
        self.mouse("Moved", *pixel, button="none")
        self.mouse("Pressed", *pixel)
        self.mouse("Released", *pixel)

    def keys(self, *keys):
        """Type wherever the focus is, without waiting for the page."""
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def draw(self, tool, *points, name=None):
        """Draw a gate through these positions along the scales."""
        self.click(f"#tool-{tool}")
        pixels = [self.pixel(MAP, *point) for point in points]
        if tool in ("rectangle", "ellipse", "range"):
            self.drag(*pixels)
        else:
            for pixel in pixels:
                self.click_at(pixel)
            self.settle()
        if name:
            self.keys(name, Keys.ENTER)
            self.settle()

    def download(self, button, tmp_path, pattern):
        """Click a button, and give the file that it saves."""
        self.click(button)
        return self.until(lambda: next((tmp_path / "downloads").glob(pattern), None))

    def drag(self, start, end, slowly=False):
        """`slowly` is for a surface, whose camera follows the pointer with a lag."""
        self.mouse("Moved", *start, button="none")
        self.mouse("Pressed", *start)
        for place in np.linspace(start, end, 5)[1:].tolist():
            self.mouse("Moved", *place, buttons=1)
            if slowly:
                self.settle()
        self.mouse("Released", *end)
        self.settle()

    def pixel(self, plot_id, x, y):
        """Where a point of a plot, in positions along its scales, is in the window."""
        return self.js(
            """const graph = flowviz.graphOf(arguments[0]), box = graph.getBoundingClientRect();
            const [across, up] = flowviz.plotly.axes(graph);
            return [box.x + across.toPixel(arguments[1]), box.y + up.toPixel(arguments[2])]""",
            plot_id,
            float(x),
            float(y),
        )

    def layout(self, plot_id):
        return self.js("return flowviz.graphOf(arguments[0]).layout", plot_id)

    def trace(self, plot_id, name):
        """The arrays of a named trace, as the browser holds them."""
        encoded = self.js(
            """const trace = flowviz.graphOf(arguments[0]).data.find((t) => t.name === arguments[1]);
            return Object.fromEntries(Object.entries(trace).filter(([, v]) => v?.bdata)
              .map(([key, {dtype, bdata}]) => [key, {dtype, bdata}]))""",
            plot_id,
            name,
        )
        return {key: np.frombuffer(base64.b64decode(a["bdata"]), a["dtype"]) for key, a in encoded.items()}

    def go_to(self, address):
        """Another page, such as "learn/3"."""
        self.js("location.hash = arguments[0]", address)
        self.until(lambda: self.js(f"return document.getElementById('page-{address.partition('/')[0]}')"))
        self.settle()

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
