// @ts-check
// The page of one profile.

/** What the account's kernels are in a program that has none of Kokkos's. */
const FOREIGN_WORK = new Map([["openmp", "OpenMP"], ["openacc", "OpenACC"], ["raja", "RAJA"]]);

/** @param {Profile} profile */
function summaryOf(profile) {
  const figures = [[profile.ranks > 1 ? "Longest rank" : "Run time", asSeconds(profile.elapsed)]];
  /** @param {string} title @param {Part[]} parts @param {string[]} keys */
  const addShare = (title, parts, ...keys) => {
    let part = 0, whole = 0;
    for (const {key, seconds} of parts)
      [part, whole] = [part + (keys.includes(key) ? seconds : 0), whole + seconds];
    if (part > LEAST_PART * whole) figures.push([title, asPercent(part / whole)]);
  };
  const kinds = profile.tree.kinds.texts, foreign = kinds.find(kind => FOREIGN_WORK.has(kind));
  const hasKernels = kinds.some(kind => KERNEL_KINDS.includes(kind));
  if (profile.gpuAccount.length)
    addShare("GPU busy", profile.gpuAccount, "gpu", "copies");
  else
    addShare(`In ${foreign && !hasKernels ? FOREIGN_WORK.get(foreign) : "kernels"}`,
             profile.account, "kernels");
  addShare("In MPI", profile.account, "mpi_wait", "mpi_transfer");
  if (oftenLackedCore(profile)) addShare("Without a core", profile.account, "descheduled");
  const largest = [...profile.spaces].sort((a, b) => b.peak - a.peak).slice(0, 2);
  for (const space of largest) figures.push([`${space.name} peak`, asBytes(space.peak)]);
  if (profile.rss) figures.push(["Peak RSS", asBytes(profile.rss)]);
  return figures;
}

/** @param {Profile} profile @returns {View} */
function runView(profile) {
  const {panels, tables} = gridPanels(profile.placement);
  return {panels: [...panels, factsPanel("Run", profile)], tables};
}

/** @param {Profile} profile @returns {Shell} */
function showProfile(profile) {
  const aboutSteps = profile.steps.flatMap(part => "text" in part ? [part.text] : []);
  showHeading(profile.program, linesOf(profile, "plain", "faint"), summaryOf(profile),
              [...noticesOf(profile), ...aboutSteps]);
  const tree = new Tree(profile.tree), range = new TimeRange(profile), {functions} = profile;
  /** @type {Tab[]} */
  const tabs = [];
  /** @type {Links} */
  const links = new Links(new CodeIndex(profile.code, tree), () => shell, tabs);
  /** @param {string} title @param {unknown} hasData @param {() => View} build */
  const offer = (title, hasData, build) => hasData && tabs.push({title, build});
  offer("Overview", true, () => overview(profile, tree, range, links));
  offer("Source", profile.code.lines.length, () => new SourceView(profile, tree, range, links));
  offer("Call tree", true, () => callTreeView(profile, tree));
  if (functions) offer("Functions", true, () => functionsView(profile, new Tree(functions), links));
  offer("Kernels", profile.copies.length || profile.flat.kinds.texts.some(isKernelKind),
        () => kernelsView(profile, tree, links.node));
  offer("Ranks", profile.ranks > 1, () => ranksView(profile, tree, range, links));
  offer("MPI", profile.mpi.length, () => mpiView(profile, links));
  offer("GPU", profile.gpuAccount.length, () => gpuView(profile, tree, links));
  offer("Memory", profile.spaces.length, () => memoryView(profile, tree, links.node));
  offer("Counters", profile.counters.length, () => countersView(profile.counters));
  offer("Tuning", profile.tuning.length, () => gridView(profile.tuning[0], "Context and choice"));
  for (const steps of profile.steps)
    if ("rows" in steps) offer("Steps", true, () => gridView(steps, "Counted over"));
  offer("Run", true, () => runView(profile));
  const shell = new Shell(tabs);
  shell.onSource = links.line;
  return shell;
}
