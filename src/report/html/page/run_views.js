// @ts-check
// What belongs to no node: sampled counters, and how the run was set up.

/** @param {Counter[]} counters @returns {View} */
function countersView(counters) {
  /** @type {Figure} */
  const mean = at => ratio(counters[at].sum, counters[at].count);
  /** @param {string} title @param {Figure} value */
  const amount = (title, value) =>
      figureColumn(title, value, (figure, at) => asAmount(figure, counters[at].unit), 110);
  /** @param {number} at */
  const range = at => {
    const {min, max} = counters[at], low = Math.min(min, 0), span = Math.max(max, 0) - low;
    return rangeBar(ratio(min - low, span), ratio(mean(at) - low, span), ratio(max - low, span));
  };
  const columns = [
    nameColumn("Counter", at => counters[at].name),
    figureColumn("Samples", at => counters[at].count, asCount),
    amount("Min", at => counters[at].min), amount("Mean", mean),
    amount("Max", at => counters[at].max), amount("Deviation", at => counters[at].stddev),
    figureColumn("Min to max", at => ratio(counters[at].max - counters[at].min, counters[at].max),
                 (_, at) => range(at), 220)
  ];
  const table = new Table("Counters", columns, rowsOf(counters), -1);
  const panels = [filling(panel("Sampled counters", [table.tally], table.element))];
  return {panels, tables: [table]};
}

/** @param {string} title @param {Run} run */
function factsPanel(title, run) {
  const date = new Date(run.date * 1000);
  const facts = [
    ["Program", run.program], ["Run", run.id], ["Started", run.date ? date.toUTCString() : ""],
    ...run.origin.map(({name, value}) => [name, value]),
    ...run.tree.metrics.flatMap(
        ({group, name, unit, values}) =>
            values.filter(([node]) => node < 0)
                .map(([, value]) => [`${group}: ${name}`, asAmount(value, unit)])),
    ...run.metadata.map(({name, value}) => [name, value])
  ];
  const list = make("dl", "facts");
  for (const [name, value] of facts)
    if (value) list.append(make("dt", "", name), make("dd", "", value));
  return panel(title, [], list);
}
