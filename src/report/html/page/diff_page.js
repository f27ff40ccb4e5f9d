// @ts-check
// The page of two sets of runs compared.

const FULL_COLOR_CHANGE = 0.5;

/** @param {Diff} diff @param {ComparedRun} run */
function flameOfChanges(diff, run) {
  const tree = new Tree(run.tree);
  /** @param {number} node @returns {Change | undefined} */
  const changeAt = node => node === tree.root ? diff.whole : diff.changes[run.changeOf[node]];
  /** @param {(change: Change) => string} spell @returns {(node: number) => string} */
  const wording = spell => node => {
    const change = changeAt(node);
    return change ? spell(change) : "";
  };
  /** @type {FlameStyle["paint"]} */
  const paint = node => {
    const change = changeAt(node);
    if (!change) return {color: "other", strength: 0.5};
    const size = Math.abs(growthOf(change)) / FULL_COLOR_CHANGE;
    const strength = /slower|faster/.test(change.verdict) && size < 1 ? 0.4 + 0.6 * size : 1;
    return {color: change.verdict, strength, isDashed: !!change.loose};
  };
  return new FlameGraph(tree, run.whole,
                        {paint, figure: wording(briefChange), describe: wording(describeChange)});
}

/** @param {Diff} diff @returns {View} */
function changesView(diff) {
  const table = changesTable(diff.changes), runs = [diff.before, diff.after];
  const flames = runs.map(run => flameOfChanges(diff, run));
  const choices = ["Before", "After"].map((title, at) => button("choice", title, () => choose(at)));
  let side = 1;
  /** @param {number} chosen */
  const choose = chosen => {
    side = chosen;
    flames.forEach((flame, at) => flame.element.hidden = flame.trail.hidden = at !== side);
    choices.forEach((choice, at) => choice.setAttribute("aria-pressed", `${at === side}`));
    flames[side].search(table.query);
  };
  choose(side);
  flames.forEach((flame, at) => flame.onSelect = node => table.show(runs[at].changeOf[node] ?? -1));
  table.onSelect = row => {
    if (!runs[side].changeOf.includes(row)) choose(1 - side);
    const {tree} = flames[side], nodes = tree.nodesWhere(node => runs[side].changeOf[node] === row);
    flames[side].show(nodes.sort((a, b) => tree.cost[b] - tree.cost[a])[0] ?? tree.root);
  };
  table.onOpen = () => flames[side].zoom(flames[side].selected);

  const key =
      legend(["slower", "faster", "undecided", "noise", "new", "gone"].map(name => [name, name]));
  key.append(make("span", "", "≈ dashed: loose match"));
  const panels = [
    panel("Flame graph", [...choices, ...flames.map(flame => flame.trail), key],
          ...flames.map(flame => flame.element)),
    filling(panel("Changes", [table.tally, "Each label added up over its callers"], table.element))
  ];
  return {panels, tables: [table], flame: () => flames[side]};
}

/** @param {Diff["memory"]} spaces @returns {View} */
function peaksView(spaces) {
  const columns = [
    nameColumn("Space", at => spaces[at].name),
    figureColumn("Change", at => spaces[at].after - spaces[at].before, signed(asBytes)),
    figureColumn("Relative",
                 at => spaces[at].before ? spaces[at].after / spaces[at].before - 1 : NaN,
                 signed(asPercent)),
    figureColumn("Before", at => spaces[at].before, asBytes),
    figureColumn("After", at => spaces[at].after, asBytes)
  ];
  const table = new Table("Peak memory", columns, rowsOf(spaces));
  return {panels: [panel("Peak memory", [], table.element)], tables: [table]};
}

/** @param {Paragraph[]} lines */
function paragraphs(lines) {
  return make("div", "account sentences",
              ...lines.map(({tone, text}) => make("p", tone, text.trim())));
}

/** @param {Diff} diff @returns {View} */
function summaryView(diff) {
  const table = accountTable(diff);
  /** @param {Paragraph[]} lines */
  const withoutTitle = lines => lines.filter(line => line.tone !== "strong");
  const setup = withoutTitle(diff.setup);
  if (!setup.length) setup.push({tone: "faint", text: "Nothing that the profiles record."});
  const words = [
    panel("Conclusion", [], paragraphs(diff.conclusion)),
    panel("What differs", [], paragraphs(setup))
  ];
  if (diff.gpu.length)
    words.push(panel("GPU kernels that changed", [], paragraphs(withoutTitle(diff.gpu))));
  const remark =
      "The change by part, and by function or MPI call. Kernels and copies are under Labels.";
  return {
    panels: [make("div", "pairs", ...words), filling(panel("Account", [remark], table.element))],
    tables: [table]
  };
}

/** @param {Diff} diff @returns {View} */
function runsView({before, after}) {
  const runs =
      [before, after].flatMap((side, at) => side.repeats.map(run => ({...run, isAfter: at})));
  const longest = runs.reduce((most, run) => Math.max(most, run.elapsed), 0);
  const columns = [
    nameColumn("Run", at => `${runs[at].isAfter ? "After" : "Before"}: ${runs[at].name}`,
               at => runs[at].isMedian && runs.length > 2
                         ? "the median, which the flame graph shows"
                         : ""),
    figureColumn("Time", at => runs[at].elapsed, asSeconds),
    figureColumn("Without a core", at => runs[at].descheduled || NaN, asSeconds),
    figureColumn("Length", at => runs[at].elapsed,
                 seconds => rangeBar(0, ratio(seconds, longest), ratio(seconds, longest)), 400)
  ];
  const table = new Table("Runs", columns, rowsOf(runs), -1);
  const facts = make("div", "pairs", factsPanel("Before", before), factsPanel("After", after));
  return {panels: [panel("Runs", ["of the mean rank"], table.element), facts], tables: [table]};
}

/** @param {Diff} diff */
function showDiff(diff) {
  const {before, after, whole} = diff;
  /** @param {string} side @param {ComparedRun} run */
  const lead = (side, {repeats}) => repeats.length > 1 ? `${side}, ${repeats.length} runs` : side;
  /** @param {(run: Run) => string[]} lines */
  const ofBoth = lines => [...lines(before).map(line => `${lead("Before", before)}: ${line}`),
                           ...lines(after).map(line => `${lead("After", after)}: ${line}`)];
  const figures = [
    ["Before", asSeconds(whole.before.cost)], ["After", asSeconds(whole.after.cost)],
    [`Change: ${verdictOf(whole)}`, make("span", whole.verdict, asGrowth(growthOf(whole) || 0))],
    ...(whole.ratio ? [["98% interval", intervalOf(whole)]] : [])
  ];
  showHeading(`${before.program} → ${after.program}`, ofBoth(run => linesOf(run, "plain")), figures,
              ofBoth(noticesOf));
  /** @type {Tab[]} */
  const tabs = [
    {title: "Summary", build: () => summaryView(diff)},
    {title: "Labels", build: () => changesView(diff)}
  ];
  if (diff.memory.length) tabs.push({title: "Memory", build: () => peaksView(diff.memory)});
  tabs.push({title: "Runs", build: () => runsView(diff)});
  return new Shell(tabs);
}
