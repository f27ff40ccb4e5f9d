// @ts-check
// Which rows a table shows, and in what order: a plain list, or a tree that folds.

/** @typedef {(a: number, b: number) => number} Order */

class ListRows {
  /**
   * @param {number[]} ids
   * @param {(id: number) => string} text What a search looks at.
   * @param {(id: number) => boolean} [isListed] For rows that come and go.
   */
  constructor(ids, text, isListed) {
    this.isListed = isListed;
    this.ids = ids;
    this.text = text;
  }

  /** @param {Order} order */
  sort(order) { this.ids.sort(order); }

  /** @param {string} query */
  list(query) {
    const ids = this.isListed ? this.ids.filter(this.isListed) : this.ids;
    return query ? ids.filter(id => this.text(id).toLowerCase().includes(query)) : ids;
  }
}

const UNFOLDED_SHARE = 0.02, UNFOLDED_DEPTH = 12;

class TreeRows {
  /** @param {Tree} tree @param {number} whole */
  constructor(tree, whole) {
    this.tree = tree;
    this.browsing = new Uint8Array(tree.count + 1);
    for (let node = 0; node < tree.count; node++)
      this.browsing[node] =
          +(tree.cost[node] >= UNFOLDED_SHARE * whole && tree.depth[node] < UNFOLDED_DEPTH);
    /** A search unfolds its own set, so that clearing it brings back the earlier view. */
    this.unfolded = this.browsing;
    this.query = "";
    /** Siblings are sorted when they are first shown. */
    this.sorted = tree.byParent.slice();
    this.isSorted = new Uint8Array(tree.count + 1);
    /** @type {Order} */
    this.order = () => 0;
  }

  /**
   * Sections stand outside the totals, so they come last.
   * @param {Order} order
   */
  sort(order) {
    const isSection = Uint8Array.from(this.tree.nodes.kinds.of,
                                      kind => +(this.tree.nodes.kinds.texts[kind] === "section"));
    this.order = (a, b) => isSection[a] - isSection[b] || order(a, b);
    this.isSorted.fill(0);
  }

  /** @param {string} query */
  list(query) {
    const {tree, sorted} = this, found = query ? tree.search(query) : undefined;
    if (query !== this.query) this.unfolded = found ? found.leads.slice() : this.browsing;
    this.query = query;
    const rows = [], pending = [tree.root];
    for (let node; (node = pending.pop()) !== undefined;) {
      if (node !== tree.root) rows.push(node);
      if (node !== tree.root && !this.unfolded[node]) continue;
      const start = tree.start[node], end = tree.start[node + 1];
      if (!this.isSorted[node] && end - start > 1) sorted.subarray(start, end).sort(this.order);
      this.isSorted[node] = 1;
      // Beneath the last match everything shows, so that a match can be explored.
      const isFiltered = found && (node === tree.root || found.leads[node]);
      for (let at = end - 1; at >= start; at--)
        if (!isFiltered || found.matches[sorted[at]] || found.leads[sorted[at]])
          pending.push(sorted[at]);
    }
    return rows;
  }

  /** @param {number} node */
  reveal(node) {
    while (node !== this.tree.root) this.unfolded[node = this.tree.parent[node]] = 1;
  }

  /** @param {number} top */
  unfoldBeneath(top) {
    const isBeneath = new Uint8Array(this.tree.count + 1);
    for (let node = top; node < this.tree.count; node++)
      if (node === top || isBeneath[this.tree.parent[node]])
        isBeneath[node] = this.unfolded[node] = 1;
  }
}
