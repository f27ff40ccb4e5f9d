// @ts-check
// The page of one profile.

/** @param {Profile} profile */
function summaryOf(profile) {
  const figures = [
    [profile.ranks > 1 ? "Longest rank" : "Run time", asSeconds(profile.elapsed)],
    ["In kernels", asPercent(ratio(profile.inKernels, profile.whole))]
  ];
  const largest = [...profile.spaces].sort((a, b) => b.peak - a.peak).slice(0, 2);
  for (const space of largest) figures.push([`${space.name} peak`, asBytes(space.peak)]);
  if (profile.rss) figures.push(["Peak RSS", asBytes(profile.rss)]);
  return figures;
}

/** @param {Profile} profile @returns {Shell} */
function showProfile(profile) {
  const aboutSteps = profile.steps.flatMap(part => "text" in part ? [part.text] : []);
  showHeading(profile.program, linesOf(profile, "plain", "faint"), summaryOf(profile),
              [...noticesOf(profile), ...aboutSteps]);
  const tree = new Tree(profile.tree);
  /** @type {Reveal} */
  const reveal = node => shell.reveal(node);
  /** @type {Tab[]} */
  const tabs = [];
  /** @param {string} title @param {unknown} hasData @param {() => View} build */
  const offer = (title, hasData, build) => hasData && tabs.push({title, build});
  offer("Call tree", true, () => treeView(profile, tree));
  offer("Kernels", true, () => kernelsView(profile, tree, reveal));
  offer("Memory", profile.spaces.length, () => memoryView(profile, tree, reveal));
  offer("Ranks", profile.ranks > 1, () => ranksView(tree, reveal));
  offer("Counters", profile.counters.length, () => countersView(profile.counters));
  offer("Tuning", profile.tuning.length, () => gridView(profile.tuning[0], "Context and choice"));
  for (const steps of profile.steps)
    if ("rows" in steps) offer("Steps", true, () => gridView(steps, "Counted over"));
  offer("Run", true, () => ({panels: [factsPanel("Run", profile)], tables: []}));
  const shell = new Shell(tabs);
  return shell;
}
