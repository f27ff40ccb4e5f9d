// @ts-check
// The opening view: the run over time, its account, the findings and the costliest things.

const LEAST_PART = 0.0005, NOTABLE_OUTSIDE = 0.02, NOTABLE_WITHOUT_CORE = 0.05;
/** The views that explain a part of the account, the best first. */
const VIEWS_OF_PARTS = new Map([
  ["kernels", ["Kernels"]], ["copies", ["Kernels"]], ["fences", ["GPU", "Call tree"]],
  ["mpi", ["MPI"]], ["mpi_wait", ["Ranks", "MPI"]], ["mpi_transfer", ["MPI"]],
  ["host", ["Functions"]], ["blocked", ["Functions"]], ["descheduled", ["Run"]], ["gpu", ["GPU"]],
  ["idle", ["GPU"]]
]);

/** @param {string} key Of a part of an account. */
function colorOfPart(key) { return key === "gpu" ? "device" : key; }

/** @param {Profile} profile */
function oftenLackedCore({account, whole}) {
  return account.some(({key, seconds}) =>
                          key === "descheduled" && seconds > NOTABLE_WITHOUT_CORE * whole);
}

/** @param {Part[]} parts @param {number} whole */
function stackedBar(parts, whole) {
  return make("span", "stacked", ...parts.map(({key, name, seconds}) => {
    const piece = withAttributes(make("i"), {title: `${name}: ${asSeconds(seconds)}`});
    piece.style.width = cssPercent(ratio(seconds, whole));
    piece.style.background = `var(--${colorOfPart(key)})`;
    return piece;
  }));
}

/** @param {Content[]} name @param {string} share @param {number} seconds */
function figureLine(name, share, seconds) {
  const words =
      withAttributes(make("span", "", ...name), {title: name.map(textOf).join(" ").trim()});
  return make("div", "part", words, make("b", "", share), make("span", "", asSeconds(seconds)));
}

/** @param {Part[]} parts @param {Links} [links] */
function accountLines(parts, links) {
  const whole = parts.reduce((sum, part) => sum + part.seconds, 0);
  const shown = parts.filter(part => part.seconds > LEAST_PART * whole);
  return [
    stackedBar(shown, whole), ...shown.map(({key, name, seconds}) => {
      const view = VIEWS_OF_PARTS.get(key)?.find(title => links?.has(title));
      return figureLine([swatch(colorOfPart(key)), view && links ? links.toView(view, name) : name],
                        asPercent(seconds / whole), seconds);
    })
  ];
}

/** @param {Profile} profile @param {Links} links */
function wholeAccount(profile, links) {
  const {account, gpuAccount, efficiency, wasSampled, whole, startup, shutdown} = profile;
  const lines = accountLines(account, links);
  if (startup > NOTABLE_OUTSIDE * whole)
    lines.push(
        figureLine([make("span", "faint", "start-up, before Kokkos::initialize")], "", startup));
  if (shutdown > NOTABLE_OUTSIDE * whole)
    lines.push(
        figureLine([make("span", "faint", "shutdown, after the profile's end")], "", shutdown));
  const notes = efficiency.map(line => line.text.trim());
  if (oftenLackedCore(profile)) notes.push("Other views count time without a core where it fell.");
  if (!wasSampled)
    notes.push("The run has no stack samples, which would explain the host's own time.");
  lines.push(...notes.map(note => make("p", "faint", note)));
  if (gpuAccount.length)
    lines.push(make("h3", "", "On the GPU"), ...accountLines(gpuAccount, links));
  return lines;
}

/** @param {Profile} profile @param {TimeRange} range @param {Links} links */
function accountPanel(profile, range, links) {
  const body = make("div", "account"), remark = make("span", "faint");
  range.follow(() => {
    remark.textContent = `of the main thread, ${range.title}`;
    if (range.isWhole) return body.replaceChildren(...wholeAccount(profile, links));
    const parts = ACTIVITIES.map(
        ([key, name]) => ({key, name, seconds: range.secondsIn(profile.time?.activity[key])}));
    body.replaceChildren(
        ...accountLines(parts, links),
        make("p", "faint",
             "Time without a core counts where it fell. Blocked time is an estimate."));
  });
  return panel("Account", [remark], body);
}

/**
 * The views that bear on a finding. Its code is in words, which tell its subject.
 * @param {Finding} finding
 * @param {Tree} tree
 */
function viewsOfFinding({code, bytes, ranks, node, isFact}, tree) {
  const isOnGpu = node >= 0 && tree.figure("device")[node] > 0;
  return Object
      .entries({
        Memory: bytes > 0 || /churn|resize|zero-fill/.test(code),
        Ranks: ranks || /rank|imbalance|slow-node|mpi-wait/.test(code),
        MPI: (node >= 0 && tree.kind(node) === "mpi") || /mpi|rank|messages|buffers/.test(code),
        GPU: isOnGpu || /gpu|unified|pageable/.test(code),
        Run: isFact || /descheduled/.test(code)
      })
      .flatMap(([title, bears]) => bears ? [title] : []);
}

/** @param {Finding} finding @param {number} at @param {Tree} tree @param {Links} links */
function findingRow(finding, at, tree, links) {
  const {title, evidence, cure, seconds, bytes, share, node, site, gain} = finding;
  const line = links.code.find(site);
  /** @type {HTMLElement[]} */
  const ways = [];
  if (line >= 0 && links.has("Source")) ways.push(button("link", "Source", () => links.line(line)));
  if (node >= 0) ways.push(button("link", "Call tree", () => links.node(node)));
  ways.push(...viewsOfFinding(finding, tree)
                .filter(view => links.has(view))
                .map(view => links.toView(view)));
  if (!ways.length) ways.push(links.toView("Call tree"));
  const stake = bytes || seconds ? [
    make("b", "", bytes ? asBytes(bytes) : asSeconds(seconds)),
    `, ${asPercent(share)} of the ${bytes ? "peak" : "run"}${gain && `; ${gain}`}`
  ] : [];
  return make("div", "finding", make("span", "number", `${at + 1}`),
              make("div", "",
                   make("div", "lead", make("h3", "", button("link", title, () => ways[0].click())),
                        make("span", "faint", ...stake),
                        make("span", "ways", make("span", "faint", "Evidence:"), ...ways)),
                   make("p", "", ...links.sentence(site), ...links.within(evidence)),
                   make("p", "cure", ...links.within(cure))));
}

/** @param {Profile} profile @param {Tree} tree @param {Links} links */
function findingsPanel({findings, trends}, tree, links) {
  const rows = findings.map((finding, at) => findingRow(finding, at, tree, links));
  if (!rows.length) rows.push(make("p", "remark", "Nothing stands out."));
  for (const {text, site} of trends)
    rows.push(
        make("p", "remark", make("b", "", "Over time: "), `${text} `, ...links.sentence(site)));
  return panel("Findings", findings.length ? ["of the whole run, in the order to fix them"] : [],
               make("div", "findings", ...rows));
}

/**
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {TimeRange} range
 * @param {Links} links
 */
function costliestTable({costliest: all, ranks}, tree, range, links) {
  /** @param {number} at */
  const name = at => all[at].node < 0 ? all[at].site?.name ?? "" : tree.name(all[at].node);
  /** @param {number} at */
  const note = at => {
    const {node, part, callee, isOnGpu} = all[at];
    if (node >= 0) return tree.kind(node) + (isOnGpu ? ", on the GPU" : "");
    return (part === "blocked" ? "blocked" : "host code") + (callee ? `, in ${callee}` : "");
  };
  /** @param {number} at */
  const color = at =>
      all[at].isOnGpu && all[at].part !== "copies" ? "device" : colorOfPart(all[at].part);
  /** @type {Figure} */
  const seconds = at => range.of(all[at].seconds, all[at].windows) || NaN;
  /** @type {Figure} */
  const calls = at => range.isWhole ? all[at].calls ?? NaN : NaN;
  const columns = [
    nameColumn("Name", name, note, color),
    figureColumn("Share", seconds, part => shareBar(ratio(part, range.whole)), 120),
    figureColumn("Time", seconds, asSeconds), figureColumn("Calls", calls, asCount),
    figureColumn("Mean", at => seconds(at) * ranks / (calls(at) || NaN), asSeconds)
  ];
  if (range.windows) columns.push(sparkColumn(range, at => all[at].windows, color));
  if (all.some(one => one.site?.file)) columns.push(siteColumn(at => all[at].site, links));
  const rows = new ListRows([...all.keys()], name, at => seconds(at) > 0);
  const table = new Table("Costliest", columns, rows);
  table.lineOf = at => links.code.find(all[at].site);
  table.onOpen = at => all[at].node >= 0 ? links.node(all[at].node) : links.line(table.lineOf(at));
  return table;
}

/**
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {TimeRange} range
 * @param {Links} links
 * @returns {View}
 */
function overview(profile, tree, range, links) {
  const timeline = profile.time && new Timeline(range, profile.time, false);
  const table = costliestTable(profile, tree, range, links), remark = make("span", "faint");
  table.onSelect = at =>
      timeline?.trace(profile.costliest[at].windows, `${table.columns[0].value(at)}`);
  range.follow(() => {
    remark.textContent = `labels and host functions, ${range.title}` +
                         (range.isWhole ? "" : "; the functions' times are rough estimates");
    table.resort();
  });
  const panels = [
    make("div", "opening", accountPanel(profile, range, links),
         findingsPanel(profile, tree, links)),
    filling(panel("Costliest", [remark], table.element))
  ];
  return {panels: timeline ? [timeline.element, ...panels] : panels, tables: [table], range};
}
