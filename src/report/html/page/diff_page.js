// @ts-check
// The page of two runs compared.

const FULL_COLOR_CHANGE = 0.5;

/** @param {Change} change */
function differenceOf({before, after}) { return after.cost - before.cost; }

/**
 * NaN for a label that only one run has.
 * @param {Change} change
 */
function growthOf({before, after, verdict}) {
  return before.cost > 0 && verdict !== "gone" ? after.cost / before.cost - 1 : NaN;
}

/** @param {Change} change */
function verdictOf({verdict}) { return verdict === "noise" ? "within noise" : verdict; }

/** @param {Change} change */
function briefChange(change) {
  const growth = growthOf(change);
  const text = change.verdict === "noise" || Number.isNaN(growth) ? change.verdict
                                                                  : signed(asPercent)(growth);
  return change.loose ? `≈ ${text}` : text;
}

/** @param {Change} change */
function describeChange(change) {
  const {before, after, loose} = change;
  const match = loose ? ` · loose match: ${before.name} → ${after.name}` : "";
  return `${asSeconds(before.cost)} → ${asSeconds(after.cost)} · ${verdictOf(change)}${match}`;
}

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
    if (!change) return {color: "noise"};
    const size = Math.abs(growthOf(change)) / FULL_COLOR_CHANGE;
    const strength = change.verdict !== "noise" && size < 1 ? 0.4 + 0.6 * size : 1;
    return {color: change.verdict, strength, isDashed: !!change.loose};
  };
  return new FlameGraph(tree, run.whole,
                        {paint, figure: wording(briefChange), describe: wording(describeChange)});
}

/** @param {Change[]} changes */
function changesTable(changes) {
  /** @param {number} at */
  const named = at => changes[at].after.name === undefined ? changes[at].before : changes[at].after;
  /** @param {number} at */
  const note = at => (named(at).kind === "region" ? "" : `${named(at).kind}  `) +
                     (changes[at].loose ? `≈ was ${changes[at].before.name}` : "");
  /** @type {Figure} */
  const difference = at => differenceOf(changes[at]);
  /** @param {(value: number) => string} spell @returns {(value: number, at: number) => Content} */
  const tinted = spell => (value, at) => make("span", changes[at].verdict, signed(spell)(value));
  /** @param {"before" | "after"} side @param {"cost" | "calls"} key @returns {Figure} */
  const of = (side, key) => at =>
      changes[at][side].name === undefined ? NaN : changes[at][side][key];
  const scale = 2 * changes.reduce((most, one) => Math.max(most, Math.abs(differenceOf(one))), 0);
  /** @param {number} _ @param {number} at */
  const bar = (_, at) => {
    const end = 0.5 + ratio(difference(at), scale);
    return rangeBar(Math.min(end, 0.5), 0.5, Math.max(end, 0.5), changes[at].verdict);
  };
  const columns = [
    nameColumn("Name", at => named(at).name ?? "", note, at => changes[at].verdict),
    figureColumn("Size of change", at => Math.abs(difference(at)), bar, 150),
    figureColumn("Change", difference, tinted(asSeconds)),
    figureColumn("Relative", at => growthOf(changes[at]), tinted(asPercent)),
    figureColumn("Before", of("before", "cost"), asSeconds),
    figureColumn("After", of("after", "cost"), asSeconds),
    figureColumn("Self change", at => changes[at].after.self - changes[at].before.self,
                 signed(asSeconds)),
    figureColumn("Calls before", of("before", "calls"), asCount, 100),
    figureColumn("Calls after", of("after", "calls"), asCount, 92),
    {...nameColumn("Verdict", at => verdictOf(changes[at])), width: 100}
  ];
  /** @param {number} at */
  const names = at => `${changes[at].before.name ?? ""}\n${changes[at].after.name ?? ""}`;
  return new Table("Changes", columns, new ListRows([...changes.keys()], names));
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

  const key = legend(["slower", "faster", "noise", "new", "gone"].map(name => [name, name]));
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

/** @param {Diff} diff */
function showDiff(diff) {
  const {before, after, whole} = diff;
  /** @param {(run: Run) => string[]} lines */
  const ofBoth = lines => [...lines(before).map(line => `Before: ${line}`),
                           ...lines(after).map(line => `After: ${line}`)];
  const growth = signed(asPercent)(growthOf(whole) || 0);
  const figures = [
    ["Before", asSeconds(whole.before.cost)], ["After", asSeconds(whole.after.cost)],
    [`Change: ${verdictOf(whole)}`, make("span", whole.verdict, growth)]
  ];
  showHeading(`${before.program} → ${after.program}`, ofBoth(run => linesOf(run, "plain")), figures,
              ofBoth(noticesOf));
  /** @type {Tab[]} */
  const tabs = [{title: "Changes", build: () => changesView(diff)}];
  if (diff.memory.length) tabs.push({title: "Memory", build: () => peaksView(diff.memory)});
  const facts = () => [factsPanel("Before", before), factsPanel("After", after)];
  tabs.push({title: "Runs", build: () => ({panels: facts(), tables: []})});
  return new Shell(tabs);
}
