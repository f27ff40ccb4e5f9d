// @ts-check
// Where a profile's time went: the call tree, the tree by function, and the kernels.

/** @typedef {(node: number) => void} Reveal */

const KERNEL_KINDS = ["for", "reduce", "scan", "single", "gpu-kernel"];
const WORK_KINDS = [...KERNEL_KINDS, "copy", "gpu-copy"];
const COLOR_NAMES = new Map([["gpu", "GPU kernel"], ["call", "MPI"]]);

/** @param {string} kind */
function isKernelKind(kind) { return KERNEL_KINDS.includes(kind) || FOREIGN_WORK.has(kind); }

/** @param {Tree} tree @param {number} whole @returns {FlameStyle} */
function styleByKind(tree, whole) {
  const [self, calls] = [tree.figure("self"), tree.figure("calls")];
  /** @param {number} node */
  const figure = node => asSeconds(node === tree.root ? whole : tree.cost[node]);
  /** @param {number} node */
  const facts = node => [tree.kind(node), figure(node), asPercent(ratio(tree.cost[node], whole)),
                         `self ${asSeconds(self[node])}`,
                         ...(calls[node] ? [counted(calls[node], "call")] : [])]
                            .join(" · ");
  return {
    paint: node => ({color: tree.color(node)}),
    figure,
    describe: node => node === tree.root ? figure(node) : facts(node)
  };
}

/**
 * @param {string} title @param {Tree} tree @param {number} whole @param {Column[]}
 *     columns @returns {View}
 */
function treeView(title, tree, whole, columns) {
  const flame = new FlameGraph(tree, whole, styleByKind(tree, whole));
  const table =
      new Table(title, [nodeNameColumn(tree, "Name"), ...columns], new TreeRows(tree, whole));
  table.onSelect = node => flame.show(node);
  table.onOpen = node => flame.zoom(node);
  flame.onSelect = node => table.show(node === tree.root ? -1 : node);
  /** @type {Reveal} */
  const reveal = node => {
    table.select(node);
    table.element.focus();
  };
  const colors = new Set(tree.nodes.kinds.texts.map(kind => KIND_COLORS.get(kind) ?? "other"));
  const key = legend([...colors].map(color => [color, COLOR_NAMES.get(color) ?? color]));
  const panels = [
    panel("Flame graph", [flame.trail, key], flame.element),
    filling(panel(title, [table.tally], table.element))
  ];
  return {panels, tables: [table], flame: () => flame, reveal};
}

/** @param {Profile} profile @param {Tree} tree */
function callTreeView({whole, ranks}, tree) {
  return treeView("Call tree", tree, whole, [
    ...timeColumns(tree, whole), ...(ranks > 1 ? [imbalanceColumn(tree)] : []),
    ...metricColumns(tree, ranks)
  ]);
}

/** @param {Profile} profile @param {Tree} functions @param {Links} links */
function functionsView({whole}, functions, links) {
  /** @param {number} node */
  const lineOf = node => links.code.lineOf(functions, node);
  const view = treeView("Functions", functions, whole, [
    ...timeColumns(functions, whole).filter(column => column.title !== "Max"),
    siteColumn(node => lineOf(node) < 0 ? undefined : links.code.siteOf(lineOf(node)), links)
  ]);
  view.tables[0].lineOf = lineOf;
  return view;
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
  const kernels = flat.nodesWhere(row => isKernelKind(flat.kind(row)));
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
