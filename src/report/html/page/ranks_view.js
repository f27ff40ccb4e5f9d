// @ts-check
// How the ranks differ: over time, in groups, and node by node; and who sends to whom.

const MOST_PEERS_DRAWN = 1024, COLUMNS_NAMED = 16;

/** @param {RankRow} row */
function describeRank({rank, count, host}) {
  return (count > 1 ? `The mean of ${count} ranks like ${rank}` : `Rank ${rank}`) +
         (host && ` on ${host}`);
}

/** @param {Time} time @param {TimeRange} range */
function rankMapPanel(time, range) {
  const rows = [...time.ranks],
        measures = ACTIVITIES.filter(([key]) => rows.some(row => row.activity[key]));
  if (time.rss) measures.push(["rss", "RSS"]);
  let measure = time.activity.mpi ? "mpi" : measures[0]?.[0] ?? "kernels", isByValue = false;
  const mostMemory = Math.max(...time.rss ?? [0]);
  /** @param {RankRow} row @param {number} first @param {number} end From 0 to 1. */
  const valueOf = ({activity, rss}, first, end) => {
    if (measure === "rss") return ratio(Math.max(...rss?.slice(first, end) ?? [0]), mostMemory);
    let all = 0;
    for (const [key] of ACTIVITIES) all += sumOf(activity[key], first, end);
    return ratio(sumOf(activity[measure], first, end), all);
  };
  /** @param {number} row @param {number} first @param {number} end */
  const describe = (row, first, end) => {
    const {activity, rss} = rows[row], memory = Math.max(...rss?.slice(first, end) ?? [0]);
    return [
      make("b", "", describeRank(rows[row])),
      `   ${range.spell(first, end)}   ${describeActivity(activity, first, end) || "not running"}`,
      memory ? ` · RSS ${asBytes(memory * time.memoryUnit)}` : ""
    ];
  };
  /** @param {number} row */
  const rowName = row => `${rows[row].rank}${rows[row].count > 1 ? ` ×${rows[row].count}` : ""}`;
  /** The strongest colour stands for this. */
  let most = 1;
  /** @type {number[][]} */
  let cells = [];
  const color = () => measure === "rss" ? "accent" : measure;
  const map = new HeatMap({
    label: "Ranks over time",
    rows: rows.length,
    columns: time.windows,
    placeOf: column => range.placeOf(column),
    rowName,
    color,
    strength: (row, column) => cells[row][column] / most,
    describe: (row, column) => describe(row, column, column + 1)
  });
  choosesRange(map.plot, range);
  const sums = makeRankSums(rows, range, map, row => describe(row, range.first, range.end));
  const scale = make("div", "legend");
  const update = () => {
    const values = new Map(rows.map(row => [row, valueOf(row, range.first, range.end)]));
    rows.sort((a, b) =>
                  (isByValue ? (values.get(b) ?? 0) - (values.get(a) ?? 0) : 0) || a.rank - b.rank);
    cells =
        rows.map(row => Array.from({length: time.windows}, (_, at) => valueOf(row, at, at + 1)));
    most = cells.reduce((highest, row) => Math.max(highest, ...row), 0.01);
    scale.replaceChildren(colorScale(color(), "0",
                                     measure === "rss" ? asBytes(mostMemory * time.memoryUnit)
                                                       : `${asPercent(most)} of the time`));
    choices.forEach((choice, at) =>
                        choice.setAttribute("aria-pressed", `${measures[at][0] === measure}`));
    order.setAttribute("aria-pressed", `${isByValue}`);
    map.draw();
    sums.draw();
  };
  const choices = measures.map(([key, name]) => button("choice", name, () => {
                                 measure = key;
                                 update();
                               }));
  const order = button("choice", "Most first", () => {
    isByValue = !isByValue;
    update();
  });
  update();
  map.readout.textContent = "Each row is a rank. Drag across to choose a part of the run.";
  const heading = make("div", "sum-title");
  range.follow(() => heading.textContent = range.title);
  return panel("Ranks over time", [make("span", "choices", ...choices), order, scale],
               make("div", "map ranked", map.names, map.plot, sums.element),
               make("div", "map ranked", make("div"), timeAxis(range), heading), map.readout);
}

/**
 * Beside each row of the map, a bar of the rank's activity in the chosen range.
 * @param {RankRow[]} rows
 * @param {TimeRange} range
 * @param {HeatMap} map
 * @param {(row: number) => Content[]} describe
 */
function makeRankSums(rows, range, {rowHeight, readout}, describe) {
  const element = document.createElement("canvas");
  element.style.height = `${rows.length * rowHeight}px`;
  const draw = () => {
    const width = element.clientWidth, height = rowHeight > 5 ? rowHeight - 1 : rowHeight;
    if (!width) return;
    const brush = new FlameBrush(element);
    rows.forEach(({activity}, row) => {
      let left = 0;
      for (const {key, share} of sharesOf(activity, range.first, range.end)) {
        brush.dip(key, 1);
        brush.pen.fillRect(left, row * rowHeight, share * width, height);
        left += share * width;
      }
    });
  };
  element.addEventListener("mousemove", ({offsetY}) => readout.replaceChildren(...describe(clamped(
                                            Math.floor(offsetY / rowHeight), 0, rows.length - 1))));
  new ResizeObserver(draw).observe(element);
  document.addEventListener("themechange", draw);
  range.follow(draw);
  return {element, draw};
}

/** @param {Tree} tree @param {Reveal} reveal */
function imbalanceTable(tree, reveal) {
  const cost = figureOf(tree, "cost"), least = figureOf(tree, "least");
  const worst = figureOf(tree, "worst");
  // The rank that is longest in an MPI call is the one that came early, so those would mislead.
  const nodes =
      tree.nodesWhere(node => cost(node) && !["function", "mpi"].includes(tree.kind(node)));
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
  return table;
}

/**
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {TimeRange} range
 * @param {Links} links
 * @returns {View}
 */
function ranksView({time, rankTables}, tree, range, links) {
  // The report's plain lines draw the ranks over time in digits, which the map replaces.
  const grids =
      gridPanels(rankTables.filter(part => "rows" in part || part.tone === "faint"), links);
  const table = imbalanceTable(tree, links.node);
  const remark =
      "Excess is the slowest rank's time less the mean: what perfect balance would save.";
  const imbalance = panel("Rank imbalance", [remark], table.element);
  const panels = [
    ...(time?.ranks.length ? [rankMapPanel(time, range)] : []),
    ...(grids.panels.length ? [make("div", "pairs", ...grids.panels), imbalance]
                            : [filling(imbalance)])
  ];
  return {panels, tables: [table, ...grids.tables], range};
}

/** @param {Peer[]} peers @returns {HTMLElement[]} */
function peersPanel(peers) {
  const ranks = [...new Set(peers.flatMap(([from, to]) => [from, to]))].sort((a, b) => a - b);
  if (!ranks.length || ranks.length > MOST_PEERS_DRAWN) return [];
  const places = new Map(ranks.map((rank, at) => [rank, at])), count = ranks.length;
  /** @type {(Peer | undefined)[]} */
  const cells = Array(count * count);
  for (const peer of peers)
    cells[(places.get(peer[0]) ?? 0) * count + (places.get(peer[1]) ?? 0)] = peer;
  const most = peers.reduce((bytes, peer) => Math.max(bytes, peer[2]), 0);
  const map = new HeatMap({
    label: "Bytes between ranks",
    rows: count,
    columns: count,
    placeOf: column => column / count,
    rowName: row => `${ranks[row]}`,
    color: () => "mpi",
    strength: (row, column) => {
      const peer = cells[row * count + column];
      return peer ? 0.1 + 0.9 * ratio(peer[2], most) : 0;
    },
    describe: (row, column) => {
      const peer = cells[row * count + column];
      return [
        make("b", "", `${ranks[row]} → ${ranks[column]}`),
        peer ? `   ${asBytes(peer[2])} in ${counted(peer[3], "message")}` : "   nothing recorded"
      ];
    }
  });
  const step = Math.ceil(count / COLUMNS_NAMED), names = make("div", "axis");
  for (let at = 0; at < count; at += step)
    names.appendChild(make("span", "", `${ranks[at]}`)).style.left = cssPercent(at / count);
  map.plot.style.maxWidth = names.style.maxWidth = `${Math.max(2 * count * map.rowHeight, 120)}px`;
  map.readout.textContent = "Rows send, and columns receive. Collectives are not counted.";
  return [panel("Bytes between ranks",
                [make("div", "legend", colorScale("mpi", "0", asBytes(most)))],
                make("div", "map", map.names, map.plot), make("div", "map", names), map.readout)];
}
