// @ts-check
// Each memory space over time, what it held at its peak and at the end, and who allocates.

/** @param {Space} space */
function memoryChart({timeline, step, peak}) {
  const top = Math.max(peak, ...timeline), end = step * timeline.length;
  const highest = timeline.indexOf(Math.max(...timeline));
  const steps = timeline.map((bytes, at) => {
    const bar = make("i");
    bar.style.height = cssPercent(ratio(bytes, top));
    return withAttributes(make("div", at === highest ? "highest" : "", bar),
                          {title: `${asBytes(bytes)} at ${asSeconds(at * step)}`});
  });
  const up = [1, 0.5, 0].map(part => make("span", "", asBytes(part * top)));
  const across = [0, 0.25, 0.5, 0.75, 1].map(part => make("span", "", asSeconds(part * end)));
  const chart = make("div", "chart", make("div", "up", ...up), make("div", "steps", ...steps),
                     make("div", "across", ...across));
  return withAttributes(chart, {role: "img", "aria-label": "Bytes in use over time"});
}

/**
 * @param {string} title
 * @param {Holder[]} holders
 * @param {number} whole
 * @param {Tree} tree
 * @param {Reveal} reveal
 */
function holdersTable(title, holders, whole, tree, reveal) {
  const columns = [
    nameColumn(title, at => holders[at].name, at => tree.place(holders[at].node)),
    shareColumn(at => holders[at].bytes, whole),
    figureColumn("Bytes", at => holders[at].bytes, asBytes),
    figureColumn("Blocks", at => holders[at].count, asCount)
  ];
  const table = new Table(title, columns, rowsOf(holders));
  table.onOpen = at => holders[at].node < 0 || reveal(holders[at].node);
  return table;
}

/** @param {Tree} tree @param {Reveal} reveal */
function allocatingRegionsTable(tree, reveal) {
  const allocations = figureOf(tree, "allocations"), net = figureOf(tree, "net");
  const peak = figureOf(tree, "peak");
  const regions =
      tree.nodesWhere(node => tree.kind(node) === "region" && (allocations(node) || net(node)));
  const columns = [
    nameColumn("Region", node => tree.name(node), node => tree.place(tree.parent[node])),
    figureColumn("Allocated", figureOf(tree, "allocated"), asBytes),
    figureColumn("Allocations", allocations, asCount), figureColumn("Net", net, asBytes),
    figureColumn("Peak", node => allocations(node) ? peak(node) : NaN, asBytes)
  ];
  const table =
      new Table("Memory by region", columns, new ListRows(regions, node => tree.name(node)));
  table.onOpen = reveal;
  return table;
}

/** @param {Profile} profile @param {Tree} tree @param {Reveal} reveal @returns {View} */
function memoryView(profile, tree, reveal) {
  const panels = [], tables = [];
  for (const space of profile.spaces) {
    const rank = profile.ranks > 1 ? `on rank ${space.rank}` : "";
    const remarks = [
      `Peak ${asBytes(space.peak)} ${rank} ${tree.place(space.node)}`,
      counted(space.allocations, "allocation")
    ];
    const atPeak = holdersTable("Held at the peak", space.atPeak, space.peak, tree, reveal);
    const chart = space.timeline.length ? [memoryChart(space)] : [];
    panels.push(panel(space.name, remarks, make("div", "halves", ...chart, atPeak.element)));
    tables.push(atPeak);
    if (!space.live || !space.leftLive) continue;
    const left = holdersTable("Label", space.leftLive, space.live, tree, reveal);
    const when = profile.complete ? "left live at finalize" : "live at the end";
    panels.push(panel(`${space.name}: ${asBytes(space.live)} ${when}`, [], left.element));
    tables.push(left);
  }
  const regions = allocatingRegionsTable(tree, reveal);
  if (!regions.shown.length) return {panels, tables};
  panels.push(filling(panel("Memory by region", [], regions.element)));
  return {panels, tables: [...tables, regions]};
}
