// @ts-check
// The columns that several tables share.

/** @typedef {(id: number) => number} Figure */

/**
 * @param {string} title
 * @param {(id: number) => string} name
 * @param {(id: number) => string} [note]
 * @param {(id: number) => string} [color]
 * @returns {Column}
 */
function nameColumn(title, name, note, color) {
  /** @type {Column["cell"]} */
  const cell = (id, query) => {
    const parts = highlighted(name(id), query), remark = note?.(id);
    if (color) parts.unshift(swatch(color(id)));
    if (remark) parts.push(make("span", "note", remark));
    return parts;
  };
  return {title, value: name, cell, isWords: true};
}

/**
 * @param {string} title
 * @param {Figure} value
 * @param {(value: number, id: number) => Content} spell
 * @returns {Column}
 */
function figureColumn(title, value, spell, width = Math.max(78, 6 * title.length + 32)) {
  return {title, value, width, cell: id => Number.isNaN(value(id)) ? [] : [spell(value(id), id)]};
}

/** @param {Figure} value @param {number} whole */
function shareColumn(value, whole) {
  return figureColumn("Share", value, part => shareBar(ratio(part, whole)), 120);
}

/** @param {Tree} tree @param {string} key @returns {Figure} */
function figureOf(tree, key) {
  const values = tree.figure(key);
  return node => values[node];
}

/** @param {Tree} tree @param {string} title */
function nodeNameColumn(tree, title) {
  const isOpen = tree.figure("open");
  /** @param {number} node */
  const note = node => (/^(region|function)$/.test(tree.kind(node)) ? "" : tree.kind(node)) +
                       (isOpen[node] ? " (open)" : "");
  return nameColumn(title, node => tree.name(node), note, node => tree.color(node));
}

/** @param {Tree} tree @param {number} whole */
function timeColumns(tree, whole) {
  const cost = figureOf(tree, "cost"), device = figureOf(tree, "device");
  const host = figureOf(tree, "host");
  /**
   * A function's calls are not counted.
   * @param {string} key
   * @returns {Figure}
   */
  const ofCalls = key => {
    const values = tree.figure(key), calls = tree.figure("calls");
    return node => calls[node] ? values[node] : NaN;
  };
  const onGpu = [
    figureColumn("GPU", node => device(node) || NaN, asSeconds),
    figureColumn("Host", node => host(node) || NaN, asSeconds)
  ];
  return [
    shareColumn(cost, whole),
    figureColumn("Total", cost, asSeconds),
    ...(tree.nodes.figures.device ? onGpu : []),
    figureColumn("Self", figureOf(tree, "self"), asSeconds),
    figureColumn("Calls", ofCalls("calls"), asCount),
    figureColumn("Mean", ofCalls("mean"), asSeconds),
    figureColumn("Max", ofCalls("longest"), asSeconds),
  ];
}

/** @param {Tree} tree */
function imbalanceColumn(tree) {
  const worst = tree.figure("worst"), rank = tree.figure("worstRank");
  return figureColumn("Imbalance",
                      node => tree.cost[node] && tree.kind(node) !== "function"
                                  ? Math.max(worst[node] / tree.cost[node] - 1, 0)
                                  : NaN,
                      (excess, node) => make("span", "", `${(100 * excess).toFixed(0)}%`,
                                             make("span", "note", `r${rank[node]}`)),
                      100);
}

/**
 * What meters and other tools have added.
 * @param {Tree} tree
 * @param {number} ranks
 */
function metricColumns(tree, ranks) {
  return tree.nodes.metrics.filter(metric => metric.values.some(([node]) => node >= 0))
      .map(({name, unit, values}) => {
        const byNode = new Map(values);
        return figureColumn(ranks > 1 ? `${name}, all ranks` : name,
                            node => byNode.get(node) ?? NaN, value => asAmount(value, unit));
      });
}

/** @param {(id: number) => Site | undefined} siteOf @param {Links} links @returns {Column} */
function siteColumn(siteOf, links) {
  /** @param {number} id */
  const cell = id => {
    const site = siteOf(id);
    return site?.file ? [links.toSite(site)] : [];
  };
  return {title: "Line", value: id => cell(id).map(textOf).join(), cell, width: 250, isWords: true};
}

/**
 * Rows for the items of an array.
 * @param {{name: string}[]} items
 */
function rowsOf(items) { return new ListRows([...items.keys()], at => items[at].name); }
