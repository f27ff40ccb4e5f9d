// @ts-check
// The JSON that the C files one folder up write. Times are seconds on the mean rank, and a node is
// an index, or -1 for none.

/** @typedef {{of: number[], texts: string[]}} Texts */
/** @typedef {{name: string, unit: string, group: string, values: [number, number][]}} Metric */
/**
 * @typedef {object} Nodes
 * @property {Texts} names
 * @property {Texts} kinds
 * @property {Record<string, number[]>} figures Absent if zero everywhere.
 * @property {Metric[]} metrics
 */
/** @typedef {{tone: string, text: string}} Paragraph */
/**
 * @typedef {{title: string, columns: string[],
 *   rows: {name: string, note: string, cells: string[]}[]}} Grid
 */
/**
 * @typedef {object} Run
 * @property {string} program
 * @property {string} id
 * @property {number} date
 * @property {number} ranks
 * @property {number} complete
 * @property {number} elapsed Of the longest rank.
 * @property {number} whole Of the mean rank, which shares refer to.
 * @property {number} inKernels
 * @property {number} rss
 * @property {Paragraph[]} heading
 * @property {Paragraph[]} warnings
 * @property {{name: string, value: string}[]} metadata
 * @property {Nodes} tree
 */
/** @typedef {{name: string, node: number, bytes: number, count: number}} Holder */
/**
 * @typedef {{name: string, peak: number, rank: number, node: number, allocations: number,
 *   step: number, timeline: number[], atPeak: Holder[], leftLive?: Holder[], live?: number}} Space
 * @typedef {{title: string, evidence: string, cure: string, seconds: number, bytes: number,
 *   share: number, node: number}} Finding
 * @typedef {{name: string, unit: string, count: number, sum: number, min: number, max: number,
 *   stddev: number}} Counter
 * @typedef {{name: string, calls: number, bytes: number, cost: number}} Copy
 * @typedef {Run & {flat: Nodes, findings: Finding[], copies: Copy[], counters: Counter[],
 *   spaces: Space[], tuning: Grid[], steps: (Grid | Paragraph)[]}} Profile
 */
/**
 * @typedef {{name?: string, kind?: string, cost: number, self: number, calls: number}} Side
 * @typedef {{before: Side, after: Side, verdict: string, loose?: number}} Change
 * @typedef {Run & {changeOf: number[]}} ComparedRun
 * @typedef {{before: ComparedRun, after: ComparedRun, whole: Change, changes: Change[],
 *   memory: {name: string, before: number, after: number}[]}} Diff
 */

/** @returns {Profile | Diff} */
function readData() { return JSON.parse(byId("data").textContent ?? ""); }
