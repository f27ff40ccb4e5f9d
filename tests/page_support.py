"""An HTML report in Chromium, used by mouse and keyboard; and a run whose every figure is known."""

from pathlib import Path

from support import table, write_profile

VIEW = "document.querySelector('.view:not([hidden])')"
FLAME = "report.view.flame()"
SHIFT = 8


class Page:
    def __init__(self, ks, browser):
        self.ks, self.browser = ks, browser

    def __call__(self, script):
        return self.browser(script)

    def open(self, *words, verb="report"):
        done = self.ks(verb, "--format", "html", "-o", "page.html", *words)
        self.browser.open(Path("page.html").resolve().as_uri())
        self.settle()
        return done

    def settle(self):
        self("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def text(self, selector):
        return " ".join(self(f"{self.element(selector)}.innerText").split())

    def texts(self, selector):
        found = self(f"[...{VIEW}.querySelectorAll({selector!r})].map(one => one.innerText)")
        return [" ".join(text.split()) for text in found]

    @staticmethod
    def element(selector):
        """In the view that shows, or else anywhere."""
        return f"({VIEW}.querySelector({selector!r}) ?? document.querySelector({selector!r}))"

    def view(self):
        return self("report.tabs[report.current].title")

    def rows(self, label):
        """The rows in sight, each as its cells by heading."""
        head, *body = self(f"""[...document.querySelectorAll('.table[aria-label="{label}"] .row')]
            .map(row => [...row.children].map(cell => cell.title || cell.textContent))""")
        return [dict(zip(head, cells, strict=True)) for cells in body]

    def names(self, label="Call tree"):
        return [next(iter(row.values())) for row in self.rows(label)]

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.browser.send(
                "Input.dispatchKeyEvent", type="keyDown", key=key, text=text, modifiers=modifiers
            )
            self.browser.send("Input.dispatchKeyEvent", type="keyUp", key=key)

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.browser.send(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1
            )

    def click(self, label, within="body"):
        box = self(f"""(one => (one.scrollIntoView({{block: 'nearest'}}),
                                one.getBoundingClientRect().toJSON()))(
            [...document.querySelectorAll('{within} button')]
                .find(one => one.offsetParent && one.textContent == {label!r}))""")
        self.click_at(box["x"] + 5, box["y"] + 5)
        self.settle()

    def mouse(self, kind, selector, across, down=0.5, **more):
        """At a place in an element, given in parts of its size."""
        box = self(f"{self.element(selector)}.getBoundingClientRect().toJSON()")
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self.browser.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)
        self.settle()

    def drag(self, selector, start, end):
        self.mouse("mousePressed", selector, start, button="left", clickCount=1)
        self.mouse("mouseMoved", selector, end, button="left", buttons=1)
        self.mouse("mouseReleased", selector, end, button="left", clickCount=1)

    def opacity(self, selector, across, down):
        """Of a canvas's pixel, from 0 to 1."""
        return self(f"""(canvas => canvas.getContext('2d').getImageData({across} * canvas.width,
            {down} * canvas.height, 1, 1).data[3] / 255)({self.element(selector)})""")

    def frames(self):
        """The first frame of each name, with its place in the window and its colour."""
        return self(f"""(flame => Object.fromEntries(flame.frames.map(frame => {{
            const box = flame.canvas.getBoundingClientRect(), y = frame.level * FRAME_HEIGHT + 3;
            const pixel = flame.canvas.getContext('2d').getImageData(frame.x + 3, y, 1, 1).data;
            return [flame.tree.name(frame.node), {{x: box.x + frame.x + 3, y: box.y + y,
                    share: frame.width / flame.canvas.clientWidth, color: [...pixel]}}];
        }}).reverse()))({FLAME})""")

    def click_frame(self, name):
        frame = self.frames()[name]
        self.click_at(frame["x"], frame["y"])

    def top(self):
        return self(f"{FLAME}.tree.name({FLAME}.top)")

    def visit_every_view(self):
        texts = {}
        for number, title in enumerate(self("report.tabs.map(tab => tab.title)")):
            self.press("]" if number else "1", "End")
            texts[title] = self(f"{VIEW}.innerText")
            assert "NaN" not in texts[title]
            assert "undefined" not in texts[title]
        return texts

    def complaints(self):
        """Errors, and requests for anything but the page, since the last call."""
        self.settle()
        events, self.browser.events = self.browser.events, []
        return [event for event in events if is_complaint(event["method"], event["params"])]


def is_complaint(method, facts):
    if method == "Network.requestWillBeSent":
        return not facts["request"]["url"].endswith("/page.html")
    if method == "Log.entryAdded":
        return "willReadFrequently" not in facts["entry"]["text"]  # about the tests' own reading
    return method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled")


SOURCE = """\
int main() {
  /* Two
     phases */
  setup();
  step();
}
void setup() {
\tread_mesh("mesh.dat");
  fwrite(log);
}
void step() {
  parallel_for("push", n, [=](int i) {
    x(i) += v(i);
    v(i) += f(i);
  });
  MPI_Allreduce(&energy);
}
"""


def write_known_run(path="p.json", file="/build/src/app.cpp", word=None, **members):
    """Two ranks set up for 2 s. For 8 s more, rank 0 works and rank 1 mostly waits for it.

    `word` takes the place of every name."""

    def name(usual):
        return word or usual

    nodes = [
        (None, "region", name("solve"), 2, 20, 4),
        (0, "for", name("push"), 200, 10, 10, {"rank_time": {"min": 2, "max": 8, "max_rank": 0}}),
        (0, "mpi", name("MPI_Allreduce"), 200, 6, 6),
    ]
    functions = ["main", "main", "setup", "setup", "step", "lambda", "lambda", "step", "fwrite"]
    later = list(range(2, 10))
    tables = {
        "locations": table(
            function=[name(function) for function in functions],
            file=[file] * 8 + [""],
            line=[4, 5, 8, 9, 12, 13, 14, 16, 0],
            is_library=[0] * 8 + [1],
        ),
        # The last stack is a worker thread's, which starts inside the kernel.
        "stacks": table(caller=[None, None, 0, 0, 1, 4, 4, 1, 3, None], location=[*range(9), 5]),
        "ranks": table(
            rank=[0, 1],
            ranks=[1, 1],
            elapsed=[10, 10],
            kernels=[8, 2],
            mpi=[0, 6],
            blocked=[0.5, 0.5],
            cpu=[9.5, 9.5],
            sampled=[9.5, 9.5],
            host=[name("node1")] * 2,
        ),
        "samples": table(
            node=[0, 0, 1, 1, 1, 1],
            thread=["main"] * 5 + ["worker"],
            state=["running", "blocked"] + ["running"] * 4,
            stack=[2, 8, 4, 5, 6, 9],
            seconds=[3, 1, 2, 4, 4, 10],
            count=[100] * 6,
        ),
        "call_sites": table(node=[1, 2], stack=[4, 7], time=[10, 6], calls=[200, 200]),
        "mpi_calls": table(
            node=[2, 2],
            stack=[7, 7],
            size_class=[4, 4],
            duration_class=[1, 30],
            time=[0.1, 5.9],
            calls=[100, 100],
            bytes=[800, 800],
        ),
        "mpi_buffers": table(
            node=[2], space=[name("Host")], label=[name("energy")], bytes=[1600], calls=[200]
        ),
        "mpi_peers": table(rank=[0, 1], offset=[1, -1], bytes=[4e6, 1e6], messages=[40, 10]),
        "rank_windows": table(
            window=[*range(10)] * 2,
            rank=[0] * 10 + [1] * 10,
            elapsed=[1] * 20,
            kernels=[0, 0] + [1] * 8 + [0, 0] + [0.25] * 8,
            mpi=[0] * 12 + [0.75] * 8,
            rss=[1e8 * (window + 1) for window in range(10)] * 2,
        ),
        "windows": table(window=later * 2, node=[1] * 8 + [2] * 8, time=[1.25] * 8 + [0.75] * 8),
        "stack_windows": table(window=[0, 1, 1], stack=[2, 2, 8], seconds=[2, 1, 1]),
    }
    run = {"ranks": 2, "rank_ids": "0-1", "world_size": 2, "elapsed_sum": 20, "window": 1}
    return write_profile(path, nodes, **run | {"tables": tables} | members)
