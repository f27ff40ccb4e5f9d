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
 *   rows: {name: string, note: string, indent: number, cells: string[]}[]}} Grid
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
 * @property {number} rss
 * @property {Paragraph[]} heading
 * @property {Paragraph[]} warnings
 * @property {{name: string, value: string}[]} metadata
 * @property {{name: string, value: string}[]} origin
 * @property {Nodes} tree
 */
/** @typedef {{name: string, node: number, bytes: number, count: number}} Holder */
/**
 * @typedef {{name: string, peak: number, rank: number, node: number, allocations: number,
 *   step: number, timeline: number[], atPeak: Holder[], leftLive?: Holder[], live?: number}} Space
 * @typedef {{name: string, unit: string, count: number, sum: number, min: number, max: number,
 *   stddev: number}} Counter
 * @typedef {{name: string, calls: number, bytes: number, cost: number}} Copy
 * @typedef {Run & Overview & {flat: Nodes, functions?: Nodes, time?: Time, code: Code,
 *   copies: Copy[], counters: Counter[], spaces: Space[], peers?: Peer[], tuning: Grid[],
 *   steps: Typeset, rankTables: Typeset, mpi: Typeset, gpuIdle: Typeset, gpu: Typeset,
 *   placement: Typeset}} Profile
 * @typedef {(Grid | Paragraph)[]} Typeset
 * @typedef {[from: number, to: number, bytes: number, messages: number]} Peer
 */
/**
 * @typedef {{name: string, file: string, line: number}} Site Its name is the function's.
 * @typedef {{key: string, name: string, seconds: number}} Part
 * @typedef {{code: string, title: string, evidence: string, cure: string, ranks: string,
 *   gain: string, seconds: number, bytes: number, share: number, isFact: number, node: number,
 *   site?: Site}} Finding
 * @typedef {{seconds: number, part: string, node: number, calls?: number, isOnGpu?: number,
 *   callee?: string, site?: Site, windows?: number[]}} Costly
 * @typedef {{account: Part[], gpuAccount: Part[], wasSampled: number, startup: number,
 *   shutdown: number, efficiency: Paragraph[], findings: Finding[],
 *   trends: {text: string, site?: Site}[], costliest: Costly[]}} Overview
 */
/**
 * Series of time count ticks of `tick` seconds, and those of memory units of `memoryUnit` bytes.
 * @typedef {Record<string, Series>} Activity
 * @typedef {{rank: number, count: number, host: string, activity: Activity, rss?: number[]}}
 * RankRow
 * @typedef {{windows: number, window: number, tick: number, memoryUnit: number, activity: Activity,
 *   rss?: number[], gpu?: number[], ranks: RankRow[]}} Time
 */
/**
 * @typedef {{name: string, text?: string[], refusal?: string, movedTo?: string,
 *   isNewer?: number}} SourceFile
 * @typedef {{name: string, file: number, line: number, total: number, own: number, device: number,
 *   parts: Record<string, number>, windows?: Record<string, Series>}} Line
 * @typedef {{from: number, to: number, node?: number, callee?: string, total: number,
 *   device: number}} Call As ks_line_call.
 * @typedef {{files: SourceFile[], lines: Line[], calls: Call[]}} Code
 */
/**
 * @typedef {{name?: string, kind?: string, cost: number, self: number, calls: number}} Side
 * @typedef {{before: Side, after: Side, verdict: string, loose?: number, runsToDecide?: number,
 *   ratio?: {value: number, low: number, high: number}, part?: string}} Change
 * @typedef {{name: string, elapsed: number, descheduled: number, isMedian: number}} Repeat
 * @typedef {Run & {changeOf: number[], repeats: Repeat[]}} ComparedRun The side's median run.
 * @typedef {{before: ComparedRun, after: ComparedRun, whole: Change, account: Change[],
 *   changes: Change[], conclusion: Paragraph[], setup: Paragraph[], gpu: Paragraph[],
 *   memory: {name: string, before: number, after: number}[]}} Diff
 */

/** @returns {Profile | Diff} */
function readData() { return JSON.parse(byId("data").textContent ?? ""); }
