// @ts-check
// The flame graph, callers on top. It draws only what is a pixel wide, so its cost follows the
// canvas and not the tree.

/**
 * @typedef {object} FlameStyle
 * @property {(node: number) => {color: string, strength?: number, isDashed?: boolean}} paint
 * @property {(node: number) => string} figure Follows the name in a wide frame.
 * @property {(node: number) => string} describe
 */
/** @typedef {{node: number, level: number, x: number, width: number}} Frame */

const FRAME_HEIGHT = 21, MOST_LEVELS = 10, NARROWEST_LABEL = 28, LABEL_MARGIN = 5;

class FlameGraph {
  /** @param {Tree} tree @param {number} whole @param {FlameStyle} style */
  constructor(tree, whole, style) {
    this.tree = tree;
    this.style = style;
    this.top = this.selected = tree.root;
    this.query = "";
    /** @type {Frame[]} */
    this.frames = [];
    /** @type {(node: number) => void} */
    this.onSelect = () => {};
    this.weight = new Float64Array(tree.count + 1);
    /** The weight of a node's callees together. */
    this.beneath = new Float64Array(tree.count + 1);
    this.levels = this.weigh(whole);

    this.canvas = document.createElement("canvas");
    this.canvas.style.height = `${this.levels * FRAME_HEIGHT}px`;
    withAttributes(this.canvas, {tabindex: 0, role: "application", "aria-label": "Flame graph"});
    this.trail = make("div", "trail");
    this.readout = withAttributes(make("div", "readout"), {"aria-live": "polite"});
    this.element = make("div", "", make("div", "flame", this.canvas), this.readout);
    this.listen();
    this.tell(tree.root);
  }

  /**
   * Threads and GPUs can make callees outlast their caller; they then shrink together to fit it.
   * @param {number} whole
   * @returns {number} How many levels the canvas needs.
   */
  weigh(whole) {
    const {tree, weight} = this;
    let deepest = 0;
    for (let node = tree.count - 1; node >= 0; node--) {
      weight[node] = tree.kind(node) === "section" ? 0 : tree.cost[node] || this.beneath[node];
      this.beneath[tree.parent[node]] += weight[node];
      if (weight[node]) deepest = Math.max(deepest, tree.depth[node]);
    }
    weight[tree.root] = whole || 1;
    return Math.min(deepest + 1, MOST_LEVELS);
  }

  listen() {
    const {canvas} = this;
    canvas.addEventListener("mousemove", event => this.tell(this.nodeAt(event) ?? this.selected));
    canvas.addEventListener("mouseleave", () => this.tell(this.selected));
    canvas.addEventListener("click", event => {
      const node = this.nodeAt(event);
      if (node === undefined) return;
      this.zoom(node === this.top ? this.above(node) : node);
      this.select(node);
    });
    canvas.addEventListener("keydown", event => {
      if (this.press(event.key)) event.preventDefault();
    });
    new ResizeObserver(() => this.draw()).observe(canvas);
    document.addEventListener("themechange", () => this.draw());
  }

  /** @param {number} node */
  above(node) { return node === this.tree.root ? node : this.tree.parent[node]; }

  /** @param {MouseEvent} event */
  nodeAt({offsetX, offsetY}) {
    const level = Math.floor(offsetY / FRAME_HEIGHT);
    return this.frames
        .find(frame =>
                  frame.level === level && frame.x <= offsetX && offsetX < frame.x + frame.width)
        ?.node;
  }

  /** @param {string} key @returns {boolean} Whether it was one of the graph's. */
  press(key) {
    const {tree, selected} = this;
    /** @param {number} node */
    const drawable = node => tree.children(node).filter(child => this.weight[child] > 0);
    if (key === "Enter" || key === "Backspace") {
      this.zoom(key === "Enter" ? selected : this.above(this.top));
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      this.select(key === "ArrowUp" ? this.above(selected) : drawable(selected)[0] ?? selected);
    } else if (key === "ArrowLeft" || key === "ArrowRight") {
      const siblings = drawable(this.above(selected)), at = siblings.indexOf(selected);
      if (at >= 0) this.select(siblings[at + (key === "ArrowLeft" ? -1 : 1)] ?? selected);
    } else {
      return false;
    }
    return true;
  }

  /** @param {number} node */
  select(node) {
    this.show(node);
    this.onSelect(node);
  }

  /**
   * Selects a node, and moves the zoom if it is outside or too deep.
   * @param {number} node
   */
  show(node) {
    const {depth} = this.tree;
    let top = this.top, inner = this.selected = node;
    while (inner !== top) {
      if (depth[inner] > depth[top])
        inner = this.above(inner);
      else
        top = this.above(top);
    }
    if (depth[node] - depth[top] >= this.levels && this.weight[node])
      for (top = node; depth[node] - depth[top] < this.levels - 1;) top = this.above(top);
    this.zoom(top);
    this.tell(node);
  }

  /** @param {number} node */
  zoom(node) {
    const {tree} = this;
    if (!this.weight[node]) return;
    this.top = node;
    const steps = node === tree.root ? [] : [tree.root, ...tree.ancestry(node).slice(-3)];
    this.trail.replaceChildren(...steps.flatMap((step, at) => {
      const divider = at === 1 && tree.depth[step] > 1 ? "› … ›" : at ? "›" : "";
      return [make("span", "", divider), button("link", tree.name(step), () => this.zoom(step))];
    }));
    this.draw();
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    this.draw();
  }

  /** @param {number} node */
  tell(node) {
    const {tree} = this;
    const place = node === tree.root ? "Click a frame to zoom in, and the top one to zoom out."
                                     : tree.place(tree.parent[node]);
    this.readout.replaceChildren(make("b", "", tree.name(node)),
                                 `   ${this.style.describe(node)}   ${place}`);
  }

  /**
   * @param {number} width
   * @returns {Frame[]} For each caller, the strip that its callees below a pixel take together.
   */
  layOut(width) {
    const {tree, weight} = this, slivers = [];
    this.frames = [{node: this.top, level: 0, x: 0, width}];
    for (const caller of this.frames) {
      const level = caller.level + 1;
      if (level === this.levels) break;
      const scale = caller.width / Math.max(weight[caller.node], this.beneath[caller.node]);
      let x = caller.x, rest = 0;
      for (const node of tree.children(caller.node)) {
        const span = weight[node] * scale;
        if (span < 1) {
          rest += span;
        } else {
          this.frames.push({node, level, x, width: span});
          x += span;
        }
      }
      if (rest >= 1) slivers.push({node: caller.node, level, x, width: rest});
    }
    return slivers;
  }

  draw() {
    const width = this.canvas.clientWidth;
    if (!width) return;
    const brush = new FlameBrush(this.canvas);
    const found = this.query ? this.tree.search(this.query) : undefined;
    for (const sliver of this.layOut(width)) brush.hatch(sliver);
    for (const frame of this.frames) {
      const {node} = frame, {color, strength = 1, isDashed} = this.style.paint(node);
      const isDimmed = !!found && !found.matches[node];
      brush.fill(frame, color, isDimmed ? (found.leads[node] ? 0.5 : 0.2) : strength);
      if (isDashed) brush.outline(frame, true);
      if (node === this.selected && node !== this.tree.root) brush.outline(frame, false);
      if (frame.width >= NARROWEST_LABEL)
        brush.label(frame, this.tree.name(node), this.style.figure(node), isDimmed);
    }
  }
}
