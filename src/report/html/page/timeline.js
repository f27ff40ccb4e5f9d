// @ts-check
// The run from left to right: what the main thread did, the GPU's work and the memory in use.

const TICKS_WANTED = 10, SPARK_BINS = 32;
/** Host code has one sample in a window, so less than this share of a run would show only noise. */
const LEAST_SAMPLED_SPARK = 0.03;

/**
 * A drawing of the unit square, stretched to its box.
 * @param {string} className
 * @param {[string, string][]} shapes Each a path and its colour.
 */
function drawing(className, shapes) {
  const space = "http://www.w3.org/2000/svg", svg = document.createElementNS(space, "svg");
  svg.setAttribute("class", className);
  svg.setAttribute("viewBox", "0 -1 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  for (const [outline, color] of shapes) {
    const path = svg.appendChild(document.createElementNS(space, "path"));
    path.setAttribute("d", outline);
    path.style.color = `var(--${color})`;
  }
  return svg;
}

/** @param {number[]} heights From 0 to 1. @param {(step: number) => number} place Of its start. */
function stepsPath(heights, place) {
  const steps = heights.map(
      (height, at) => `V${- clamped(height, 0, 1).toFixed(4)}H${place(at + 1).toFixed(5)}`);
  return `M0 0${steps.join("")}V0`;
}

/**
 * A series in small, at the scale of its own highest stretch.
 * @param {TimeRange} range
 * @param {number[]} series
 * @param {string} color
 */
function sparkline(range, series, color) {
  const bins = Math.min(SPARK_BINS, range.windows);
  /** @param {number} bin */
  const start = bin => Math.round(bin * range.windows / bins);
  /** @param {number} bin */
  const place = bin => range.placeOf(start(bin));
  const rates = Array.from({length: bins}, (_, bin) => sumOf(series, start(bin), start(bin + 1)) /
                                                       (place(bin + 1) - place(bin)));
  const most = Math.max(...rates);
  return drawing("spark", [[stepsPath(rates.map(rate => ratio(rate, most)), place), color]]);
}

/**
 * @param {TimeRange} range
 * @param {(id: number) => Series} series
 * @param {(id: number) => string} color
 * @returns {Column}
 */
function sparkColumn(range, series, color, width = 140) {
  /** @param {number} id */
  const cell = id => {
    const values = series(id);
    const isNoise = values && /^(host|blocked)$/.test(color(id)) &&
                    sumOf(values, 0, range.windows) * (range.time?.tick ?? 0) <
                        LEAST_SAMPLED_SPARK * range.wholeRun;
    return values && !isNoise ? [sparkline(range, values, color(id))] : [];
  };
  // Sorting puts first what leans most towards the end of the run.
  /** @param {number} id */
  const value = id => {
    const all = sumOf(series(id), 0, range.windows);
    return all ? sumOf(series(id), range.windows >> 1, range.windows) / all : NaN;
  };
  return {title: "Over time", value, cell, width};
}

/** @param {TimeRange} range */
function timeAxis({length}) {
  const power = 10 ** Math.floor(Math.log10(length / TICKS_WANTED));
  const step = power * ([1, 2, 5].find(times => length <= TICKS_WANTED * times * power) ?? 10);
  const axis = make("div", "axis");
  for (let at = 0; at <= TICKS_WANTED && at * step < 0.97 * length; at++)
    axis.appendChild(make("span", "", asSeconds(at * step))).style.left =
        cssPercent(at * step / length);
  return axis;
}

/**
 * Lets a drag across the element choose the range, and dims what is outside it.
 * @param {HTMLElement} element
 * @param {TimeRange} range
 * @returns {(event: MouseEvent) => number} The window under the pointer.
 */
function choosesRange(element, range) {
  /** @param {MouseEvent} event */
  const windowAt = ({clientX}) => {
    const {left, width} = element.getBoundingClientRect();
    return range.windowAt((clientX - left) / width);
  };
  const before = make("div", "veil before"), after = make("div", "veil after");
  element.append(before, after);
  element.classList.add("chooses");
  let anchor = -1, hasMoved = false;
  element.addEventListener("pointerdown", event => {
    if (event.button) return;
    [anchor, hasMoved] = [windowAt(event), false];
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", event => {
    hasMoved ||= windowAt(event) !== anchor;
    if (anchor >= 0 && hasMoved) range.choose(anchor, windowAt(event));
  });
  element.addEventListener("pointerup", () => {
    if (anchor >= 0 && !hasMoved) range.clear();
  });
  element.addEventListener("lostpointercapture", () => anchor = -1);
  range.follow(() => {
    before.hidden = after.hidden = range.isWhole;
    before.style.width = cssPercent(range.placeOf(range.first));
    after.style.width = cssPercent(1 - range.placeOf(range.end));
  });
  return windowAt;
}

class Timeline {
  /** @param {TimeRange} range @param {Time} time @param {boolean} isCompact */
  constructor(range, time, isCompact) {
    this.range = range;
    this.time = time;
    /** The ends of a range that is chosen by keys. */
    this.anchor = this.cursor = 0;
    this.readout = withAttributes(make("span", "readout"), {"aria-live": "polite"});
    this.overlay = make("div", "overlay");
    const lanes = this.lanes(isCompact);
    this.plot = withAttributes(make("div", "plot", ...lanes.map(lane => lane.chart)),
                               {tabindex: 0, role: "application", "aria-label": "Timeline"});
    const titles = lanes.map(({title, chart}) => make("div", chart.className, ...title));
    const reset = button("link", "Whole run", () => range.clear());
    const key = legend(ACTIVITIES.filter(
        ([part]) => this.shareIn(time.activity[part], 0, range.windows) >= LEAST_PART));
    this.traced = make("span", "traced");
    key.prepend(this.traced);
    const body = make("div", isCompact ? "timeline compact" : "timeline",
                      make("div", "titles", ...titles), this.plot, timeAxis(range));
    this.element = panel("Timeline", [reset, this.readout, key], body);
    this.element.classList.add("one-line");
    this.listen();
    range.follow(() => {
      reset.hidden = range.isWhole;
      this.tell();
    });
  }

  /** @param {(window: number) => number} height */
  path(height) {
    return stepsPath(Array.from({length: this.range.windows}, (_, at) => height(at)),
                     at => this.range.placeOf(at));
  }

  /** @param {Series} series @param {number} first @param {number} end */
  shareIn(series, first, end) {
    const all =
        ACTIVITIES.reduce((sum, [key]) => sum + sumOf(this.time.activity[key], first, end), 0);
    return Math.min(ratio(sumOf(series, first, end), all), 1);
  }

  /** @param {boolean} isCompact */
  lanes(isCompact) {
    const {activity, gpu, rss, memoryUnit, ranks} = this.time,
                                           below = Array(this.range.windows).fill(0);
    /** @type {[string, string][]} */
    const layers =
        ACTIVITIES.filter(([key]) => activity[key])
            .map(([key]) => [this.path(at => below[at] += this.shareIn(activity[key], at, at + 1)),
                             key]);
    const lanes = [{
      title: ["Main thread", make("small", "", ranks.length ? "mean rank" : "")],
      chart: make("div", "lane main", drawing("", layers.reverse()), this.overlay)
    }];
    /** @param {string} title @param {string} note @param {string} path @param {string} color */
    const add = (title, note, path, color) => lanes.push({
      title: [title, make("small", "", note)],
      chart: make("div", "lane", drawing("", [[path, color]]))
    });
    if (gpu) add("GPU busy", "est.", this.path(at => this.shareIn(gpu, at, at + 1)), "device");
    if (rss && !isCompact) {
      const most = Math.max(...rss);
      add("RSS", `to ${asBytes(most * memoryUnit)}`, this.path(at => ratio(rss[at], most)), "bar");
    }
    return lanes;
  }

  listen() {
    const {plot} = this, windowAt = choosesRange(plot, this.range);
    plot.addEventListener("mousemove",
                          event => this.tell(event.buttons ? undefined : windowAt(event)));
    plot.addEventListener("mouseleave", () => this.tell());
    plot.addEventListener("keydown", event => {
      if (this.press(event)) event.preventDefault();
    });
  }

  /** @param {KeyboardEvent} event */
  press({key, shiftKey}) {
    const {range} = this, last = range.windows - 1, [a, b] = [this.anchor, this.cursor];
    if (Math.min(a, b) !== range.first || Math.max(a, b) + 1 !== range.end)
      [this.anchor, this.cursor] = [range.first, range.isWhole ? -1 : range.end - 1];
    const target =
        new Map([
          ["ArrowLeft", this.cursor - 1], ["ArrowRight", this.cursor + 1],
          ["PageUp", this.cursor - 10], ["PageDown", this.cursor + 10], ["Home", 0], ["End", last]
        ]).get(key);
    if (target === undefined) return false;
    this.cursor = clamped(target, 0, last);
    if (!shiftKey) this.anchor = this.cursor;
    range.choose(this.anchor, this.cursor);
    return true;
  }

  /** @param {number} [window] Or else the range. */
  tell(window) {
    const {range} = this, {activity, gpu, rss, memoryUnit} = this.time;
    if (window === undefined && range.isWhole)
      return this.readout.replaceChildren("Drag across it to look at a part of the run.");
    const [first, end] = window === undefined ? [range.first, range.end] : [window, window + 1];
    const facts = [describeActivity(activity, first, end)];
    if (gpu) facts.push(`GPU busy ${asPercent(this.shareIn(gpu, first, end))}`);
    if (rss) facts.push(`RSS ${asBytes(Math.max(...rss.slice(first, end)) * memoryUnit)}`);
    this.readout.replaceChildren(make("b", "", range.spell(first, end)), `   ${facts.join(" · ")}`);
  }

  /**
   * Draws one thing's share of the time over the main thread's chart.
   * @param {Series} series
   * @param {string} name
   */
  trace(series, name) {
    this.traced.replaceChildren(...(series ? [make("i", "stroke"), name] : []));
    const path = this.path(at => this.shareIn(series, at, at + 1));
    this.overlay.replaceChildren(...(series ? [drawing("", [[path, "text"]])] : []));
  }
}
