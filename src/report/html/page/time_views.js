// @ts-check
// Where a profile's time went: the call tree, the kernels, and the spread over ranks.

/** @typedef {(node: number) => void} Reveal */

const KERNEL_KINDS = ["for", "reduce", "scan", "single", "gpu-kernel"];

/** @param {Finding} finding @param {Reveal} reveal */
function findingRow({title, evidence, cure, seconds, bytes, share, node}, reveal) {
  const stake = make("p", "faint", `${asPercent(share)} of the ${bytes ? "peak" : "run"}`);
  const heading = make("h3", "", node < 0 ? title : button("link", title, () => reveal(node)));
  return make("div", "finding",
              make("div", "", make("b", "", bytes ? asBytes(bytes) : asSeconds(seconds)), stake),
              make("div", "", heading, make("p", "", evidence)), make("p", "faint", cure));
}

/** @param {Finding[]} findings @param {Reveal} reveal */
function findingsPanel(findings, reveal) {
  if (!findings.length) return panel("Findings", ["Nothing stands out."]);
  return panel("Findings", ["What is at stake, the evidence, and what to try"],
               make("div", "findings", ...findings.map(finding => findingRow(finding, reveal))));
}

/** @param {Tree} tree @param {number} whole @returns {FlameStyle} */
function styleByKind(tree, whole) {
  const [self, calls] = [tree.figure("self"), tree.figure("calls")];
  /** @param {number} node */
  const figure = node => asSeconds(node === tree.root ? whole : tree.cost[node]);
  /** @param {number} node */
  const facts = node => [tree.kind(node), figure(node), asPercent(ratio(tree.cost[node], whole)),
                         `self ${asSeconds(self[node])}`, counted(calls[node], "call")]
                            .join(" · ");
  return {
    paint: node => ({color: tree.color(node)}),
    figure,
    describe: node => node === tree.root ? figure(node) : facts(node)
  };
}

/** @param {Profile} profile @param {Tree} tree @returns {View} */
function treeView(profile, tree) {
  const flame = new FlameGraph(tree, profile.whole, styleByKind(tree, profile.whole));
  const columns = [
    nodeNameColumn(tree, "Name"), ...timeColumns(tree, profile.whole),
    ...(profile.ranks > 1 ? [imbalanceColumn(tree)] : []), ...metricColumns(tree, profile.ranks)
  ];
  const table = new Table("Call tree", columns, new TreeRows(tree, profile.whole));
  table.onSelect = node => flame.show(node);
  table.onOpen = node => flame.zoom(node);
  flame.onSelect = node => table.show(node === tree.root ? -1 : node);
  /** @type {Reveal} */
  const reveal = node => {
    table.select(node);
    table.element.focus();
  };
  const colors = new Set(tree.nodes.kinds.texts.map(kind => KIND_COLORS.get(kind) ?? "other"));
  const key = legend([...colors].map(color => [color, color === "gpu" ? "GPU kernel" : color]));
  const panels = [
    findingsPanel(profile.findings, reveal),
    panel("Flame graph", [flame.trail, key], flame.element),
    filling(panel("Call tree", [table.tally], table.element))
  ];
  return {panels, tables: [table], flame: () => flame, reveal};
}

/** @param {Profile} profile */
function copiesTable({copies, whole, ranks}) {
  const columns = [
    nameColumn("Direction", at => copies[at].name), shareColumn(at => copies[at].cost, whole),
    figureColumn("Total", at => copies[at].cost, asSeconds),
    figureColumn("Calls", at => copies[at].calls, asCount),
    figureColumn("Bytes", at => copies[at].bytes, asBytes),
    figureColumn("Rate", at => ratio(copies[at].bytes, copies[at].cost * ranks) || NaN,
                 rate => `${asBytes(rate)}/s`)
  ];
  return new Table("Copies", columns, rowsOf(copies));
}

/** @param {Profile} profile @param {Tree} tree @param {Reveal} reveal @returns {View} */
function kernelsView(profile, tree, reveal) {
  const flat = new Tree(profile.flat);
  const columns = [
    nodeNameColumn(flat, "Name"), ...timeColumns(flat, profile.whole),
    ...metricColumns(flat, profile.ranks)
  ];
  const kernels = flat.nodesWhere(row => KERNEL_KINDS.includes(flat.kind(row)));
  const table = new Table("Kernels", columns, new ListRows(kernels, row => flat.name(row)));
  table.onOpen = row =>
      reveal(tree.nodesWhere(node => tree.name(node) === flat.name(row) &&
                                     tree.kind(node) === flat.kind(row))
                 .reduce((best, node) => tree.cost[node] > tree.cost[best] ? node : best));
  const remark = "Each added up over its callers. Enter or a double click finds the costliest.";
  const panels = [filling(panel("Kernels", [table.tally, remark], table.element))];
  if (!profile.copies.length) return {panels, tables: [table]};
  const copies = copiesTable(profile);
  return {panels: [...panels, panel("Copies", [], copies.element)], tables: [table, copies]};
}

/** @param {Tree} tree @param {Reveal} reveal @returns {View} */
function ranksView(tree, reveal) {
  const cost = figureOf(tree, "cost"), least = figureOf(tree, "least");
  const worst = figureOf(tree, "worst");
  const nodes = tree.nodesWhere(cost);
  const scale = nodes.reduce((most, node) => Math.max(most, worst(node)), 0);
  const columns = [
    nameColumn("Name", node => tree.name(node), node => tree.place(tree.parent[node]),
               node => tree.color(node)),
    figureColumn("Excess", node => Math.max(worst(node) - cost(node), 0), asSeconds),
    imbalanceColumn(tree), figureColumn("Fastest", least, asSeconds),
    figureColumn("Mean", cost, asSeconds), figureColumn("Slowest", worst, asSeconds),
    figureColumn(
        "Fastest to slowest", node => worst(node) - least(node),
        (_, node) => rangeBar(least(node) / scale, cost(node) / scale, worst(node) / scale), 260)
  ];
  const table = new Table("Rank imbalance", columns, new ListRows(nodes, node => tree.name(node)));
  table.onOpen = reveal;
  const remark =
      "Excess is the slowest rank's time less the mean: what perfect balance would save.";
  return {panels: [filling(panel("Rank imbalance", [remark], table.element))], tables: [table]};
}
