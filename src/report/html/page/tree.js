// @ts-check
// A call tree in flat arrays. Parents come first, so every pass is a loop, whatever the depth.

/** @type {Map<string, string>} */
const KIND_COLORS = new Map([
  ["region", "region"], ["section", "region"], ["for", "for"], ["single", "for"],
  ["reduce", "reduce"], ["scan", "scan"], ["copy", "copy"], ["gpu-copy", "copy"],
  ["fence", "fence"], ["gpu-kernel", "gpu"], ["function", "function"], ["mpi", "call"],
  ["openmp", "for"], ["openacc", "for"], ["raja", "for"]
]);
const LONGEST_PATH = 8;

class Tree {
  /** @param {Nodes} nodes */
  constructor(nodes) {
    this.nodes = nodes;
    this.count = nodes.names.of.length;
    /** One more node, above the top level, stands for the run. */
    this.root = this.count;
    this.zeros = new Float64Array(this.count);
    this.cost = this.figure("cost");
    this.parent = Int32Array.from(this.figure("parent"), above => above < 0 ? this.root : above);
    this.depth = new Int32Array(this.count + 1);
    /** The children of node n are `byParent` from `start[n]` to `start[n + 1]`. */
    this.start = new Int32Array(this.count + 2);
    this.byParent = new Int32Array(this.count);
    this.link();
    /** @type {{query: string, matches: Uint8Array, leads: Uint8Array} | undefined} */
    this.found = undefined;
  }

  link() {
    const {count, parent, depth, start, cost} = this;
    for (let node = 0; node < count; node++) {
      depth[node] = depth[parent[node]] + 1;
      start[parent[node] + 1]++;
    }
    for (let node = 0; node <= count; node++) start[node + 1] += start[node];
    const next = start.slice();
    for (let node = 0; node < count; node++) this.byParent[next[parent[node]]++] = node;
    for (let node = 0; node <= count; node++)
      if (this.childCount(node) > 1) this.children(node).sort((a, b) => cost[b] - cost[a] || a - b);
  }

  /** @param {string} key @returns {ArrayLike<number>} */
  figure(key) { return this.nodes.figures[key] ?? this.zeros; }

  /** @param {number} node */
  childCount(node) { return this.start[node + 1] - this.start[node]; }

  /**
   * The costliest first.
   * @param {number} node
   */
  children(node) { return this.byParent.subarray(this.start[node], this.start[node + 1]); }

  /** @param {number} node */
  name(node) {
    return node === this.root ? "whole run" : this.nodes.names.texts[this.nodes.names.of[node]];
  }

  /** @param {number} node */
  kind(node) {
    return node === this.root ? "region" : this.nodes.kinds.texts[this.nodes.kinds.of[node]];
  }

  /** @param {number} node */
  color(node) { return KIND_COLORS.get(this.kind(node)) ?? "other"; }

  /**
   * The node and its nearest callers, the outermost first.
   * @param {number} node
   */
  ancestry(node) {
    const path = [];
    for (; node >= 0 && node !== this.root && path.length < LONGEST_PATH; node = this.parent[node])
      path.unshift(node);
    return path;
  }

  /**
   * "in A › B", or nothing at the top level.
   * @param {number} node
   */
  place(node) {
    const path = this.ancestry(node), cut = this.depth[path[0]] > 1 ? "… › " : "";
    return path.length ? `in ${cut}${path.map(step => this.name(step)).join(" › ")}` : "";
  }

  /** @param {(node: number) => unknown} test */
  nodesWhere(test) {
    const nodes = [];
    for (let node = 0; node < this.count; node++)
      if (test(node)) nodes.push(node);
    return nodes;
  }

  /**
   * Which nodes match, and which lead to one that does.
   * @param {string} query In lower case.
   */
  search(query) {
    if (this.found?.query === query) return this.found;
    const {of, texts} = this.nodes.names;
    const hits = texts.map(text => text.toLowerCase().includes(query));
    const matches = new Uint8Array(this.count + 1), leads = new Uint8Array(this.count + 1);
    for (let node = this.count - 1; node >= 0; node--) {
      matches[node] = +hits[of[node]];
      leads[this.parent[node]] |= matches[node] | leads[node];
    }
    return this.found = {query, matches, leads};
  }
}
