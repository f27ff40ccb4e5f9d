// @ts-check
// The rows of a diff: how each is worded, and the tables of labels and of the account.

/** An interval is drawn on a logarithmic scale, from this ratio's inverse to it. */
const WIDEST_RATIO = 2;

/** @param {Change} change */
function differenceOf({before, after}) { return after.cost - before.cost; }

/**
 * NaN for what only one side has.
 * @param {Change} change
 */
function growthOf({ratio}) { return ratio ? ratio.value - 1 : NaN; }

/** @param {number} growth */
function asGrowth(growth) {
  return growth >= 9 ? `${(growth + 1).toFixed(0)}x` : signed(asPercent)(growth);
}

/** @param {Change} change */
function intervalOf({ratio}) {
  return ratio ? `${asGrowth(ratio.low - 1)} to ${asGrowth(ratio.high - 1)}` : "";
}

/** @param {Change} change */
function verdictOf({verdict}) { return verdict === "noise" ? "within noise" : verdict; }

/** @param {Change} change */
function namedSide({before, after}) { return after.name === undefined ? before : after; }

/** @param {Change} change */
function briefChange(change) {
  const text = /slower|faster/.test(change.verdict) && change.ratio ? asGrowth(growthOf(change))
                                                                    : change.verdict;
  return change.loose ? `≈ ${text}` : text;
}

/** @param {Change} change */
function describeChange(change) {
  const {before, after, loose} = change;
  return [
    `${asSeconds(before.cost)} → ${asSeconds(after.cost)}`, intervalOf(change), verdictOf(change),
    loose ? `loose match: ${before.name} → ${after.name}` : ""
  ].filter(text => text)
      .join(" · ");
}

/** @param {Change} change @param {{value: number, low: number, high: number}} ratio */
function intervalBar({verdict}, {value, low, high}) {
  /** @param {number} times */
  const place = times => clamped(0.5 + Math.log(times) / Math.log(WIDEST_RATIO) / 2, 0, 1);
  const bar =
      rangeBar(place(low), place(value), place(high), verdict === "noise" ? "kscope" : verdict);
  bar.classList.add("about-middle");
  return bar;
}

/**
 * The second is the size of the change, which labels are sorted by.
 * @param {Change[]} changes
 * @param {Column} names
 * @returns {Column[]}
 */
function changeColumns(changes, names) {
  /** @type {Figure} */
  const difference = at => differenceOf(changes[at]),
        growth = (/** @type {number} */ at) => growthOf(changes[at]);
  /** @param {(value: number) => string} spell @returns {(value: number, at: number) => Content} */
  const tinted = spell => (value, at) => make("span", changes[at].verdict, spell(value));
  /** @param {"before" | "after"} side @returns {Figure} */
  const cost = side => at => changes[at][side].name === undefined ? NaN : changes[at][side].cost;
  const scale = 2 * changes.reduce((most, one) => Math.max(most, Math.abs(differenceOf(one))), 0);
  /** @param {number} _ @param {number} at */
  const bar = (_, at) => {
    const end = 0.5 + ratio(difference(at), scale);
    return rangeBar(Math.min(end, 0.5), 0.5, Math.max(end, 0.5), changes[at].verdict);
  };
  /** @type {Column["cell"]} */
  const interval = at => {
    const change = changes[at];
    return change.ratio ? [make("span", "interval", make("span", "", intervalOf(change)),
                                intervalBar(change, change.ratio))]
                        : [];
  };
  /** @param {number} _ @param {number} at */
  const calls = (_, at) => {
    const [before, after] = [changes[at].before.calls, changes[at].after.calls].map(asCount);
    return before === after || before === "0" ? after : `${before} → ${after}`;
  };
  /** @param {number} at */
  const doubt = at => changes[at].verdict === "undecided" && changes[at].runsToDecide
                          ? `${changes[at].runsToDecide} runs`
                          : "";
  return [
    {...names, narrowest: 200}, figureColumn("Size", at => Math.abs(difference(at)), bar, 84),
    figureColumn("Before", cost("before"), asSeconds, 70),
    figureColumn("After", cost("after"), asSeconds, 70),
    figureColumn("Change", difference, tinted(signed(asSeconds))),
    figureColumn("Relative", growth, tinted(asGrowth)),
    {title: "98% interval", value: at => changes[at].ratio?.low ?? NaN, cell: interval, width: 214},
    {
      ...nameColumn("Verdict", at => verdictOf(changes[at]), doubt),
      width: changes.some((_, at) => doubt(at)) ? 146 : 92
    },
    figureColumn("Calls", at => changes[at].after.calls || changes[at].before.calls || NaN, calls,
                 112)
  ];
}

/** @param {Change[]} changes */
function changesTable(changes) {
  /** @param {number} at */
  const note = at => {
    const {kind} = namedSide(changes[at]);
    return (kind === "region" ? "" : `${kind}  `) +
           (changes[at].loose ? `≈ was ${changes[at].before.name}` : "");
  };
  const columns = changeColumns(changes, nameColumn("Name", at => namedSide(changes[at]).name ?? "",
                                                    note, at => changes[at].verdict));
  columns.push(figureColumn("Self change", at => changes[at].after.self - changes[at].before.self,
                            signed(asSeconds), 90));
  /** @param {number} at */
  const names = at => `${changes[at].before.name ?? ""}\n${changes[at].after.name ?? ""}`;
  return new Table("Changes", columns, new ListRows([...changes.keys()], names));
}

/**
 * Each part, with its functions or MPI calls folded beneath it.
 * @param {Diff} diff
 */
function accountTable({account, whole}) {
  const isPart = account.map(change => namedSide(change).kind === "account");
  const run = Math.min(whole.before.cost, whole.after.cost);
  const tree = new Tree({
    names: {of: [...account.keys()], texts: account.map(change => namedSide(change).name ?? "")},
    kinds: {of: account.map(() => 0), texts: ["account"]},
    figures: {
      parent: isPart.map((is, at) => is ? -1 : isPart.lastIndexOf(true, at)),
      cost: account.map(change => Math.abs(differenceOf(change)))
    },
    metrics: []
  });
  const names = nameColumn("Name", at => tree.name(at), undefined,
                           at => isPart[at] ? account[at].part ?? "other" : account[at].verdict);
  return new Table("Account", changeColumns(account, names), new TreeRows(tree, run / 2));
}
