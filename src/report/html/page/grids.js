// @ts-check
// The tables and paragraphs of the text reports, as panels. The MPI and GPU views consist of them.

const GRID_LETTER_WIDTH = 7;

/** @param {string} text */
function capitalized(text) { return text.charAt(0).toUpperCase() + text.slice(1); }

/** @param {Grid} grid @param {string} subject @param {Links} [links] */
function gridTable({title, columns, rows}, subject, links) {
  // An indented row belongs to the one above it, and so sorts as that one does.
  let head = 0;
  const heads = rows.map((row, at) => head = row.indent ? head : at);
  /** @param {string} text @param {string} query */
  const words = (text, query) => links?.within(text, query) ?? highlighted(text, query);
  /** @type {Column} */
  const names = {
    title: subject,
    isWords: true,
    narrowest: 160,
    value: at => rows[heads[at]].name,
    cell: (at, query) => [" ".repeat(rows[at].indent ? 5 : 0), ...words(rows[at].name, query),
                          make("span", "note", ...words(rows[at].note.trim(), query))]
  };
  const figures = columns.flatMap((name, index) => {
    const letters = rows.reduce((most, row) => Math.max(most, row.cells[index].length), 0);
    /** @param {number} at */
    const cell = at => {
      const text = rows[at].cells[index];
      return [name === "share" && text ? shareBar(parseFloat(text) / 100) : text];
    };
    const width = name === "share" ? 120 : GRID_LETTER_WIDTH * Math.max(letters, name.length) + 26;
    /** @type {Figure} */
    const value = at => valueOfFigure(rows[heads[at]].cells[index]);
    return letters ? [{title: capitalized(name), value, cell, width}] : [];
  });
  /** @param {number} at */
  const text = at => rows[at].name + rows[at].note;
  const table = new Table(title, [names, ...figures], new ListRows([...rows.keys()], text), -1);
  table.lineOf = at => links?.linesIn(text(at)).find(({line}) => line >= 0)?.line ?? -1;
  table.onOpen = at => links?.line(table.lineOf(at));
  return table;
}

/**
 * A paragraph goes beneath the table before it.
 * @param {(Grid | Paragraph)[]} parts
 * @param {Links} [links]
 * @returns {View}
 */
function gridPanels(parts, links) {
  const panels = [], tables = [];
  for (const part of parts) {
    if ("rows" in part) {
      const table = gridTable(part, "Name", links);
      tables.push(table);
      panels.push(panel(part.title, [], table.element));
      continue;
    }
    if (!panels.length) panels.push(make("section", "panel"));
    const text = part.text.trim();
    panels[panels.length - 1].append(
        make("p", `footnote ${part.tone}`, ...links?.within(text) ?? [text]));
  }
  return {panels, tables};
}

/** @param {Grid} grid @param {string} subject @returns {View} */
function gridView(grid, subject) {
  const table = gridTable(grid, subject);
  return {panels: [filling(panel(grid.title, [table.tally], table.element))], tables: [table]};
}

/** @param {Profile} profile @param {Links} links @returns {View} */
function mpiView({mpi, peers = []}, links) {
  const {panels: [calls, ...rest], tables} = gridPanels(mpi, links);
  const below = make("div", "pairs", ...rest, ...peersPanel(peers));
  return {panels: [filling(calls), below], tables};
}

/** @param {Profile} profile @param {Tree} tree @param {Links} links @returns {View} */
function gpuView(profile, tree, links) {
  const idle = gridPanels(profile.gpuIdle, links), details = gridPanels(profile.gpu, links);
  const brief =
      panel("Account of the GPU", [], make("div", "account", ...accountLines(profile.gpuAccount)));
  const device = tree.figure("device");
  /** @param {number} node */
  const isWork = node => device[node] > 0 && WORK_KINDS.includes(tree.kind(node));
  const work = tree.nodesWhere(node => isWork(node) && !isWork(tree.parent[node]));
  const columns = [
    nameColumn("Name", node => tree.name(node), node => tree.place(tree.parent[node]),
               node => tree.color(node)),
    shareColumn(node => device[node], profile.whole),
    figureColumn("GPU", node => device[node], asSeconds),
    figureColumn("Host", node => tree.figure("host")[node] || NaN, asSeconds),
    figureColumn("Calls", figureOf(tree, "calls"), asCount),
    figureColumn("Mean", figureOf(tree, "mean"), asSeconds)
  ];
  const table = new Table("Work on the GPU", columns, new ListRows(work, node => tree.name(node)));
  table.onOpen = links.node;
  const all = panel("Work on the GPU", [table.tally], table.element);
  const panels = [
    ...(idle.panels.length ? idle.panels : [brief]), ...details.panels,
    details.panels.length ? all : filling(all)
  ];
  return {panels, tables: [...idle.tables, ...details.tables, table]};
}
