// @ts-check
// The stretch of the run that the reader has chosen, which all views of time share.

/** @typedef {number[] | undefined} Series One value for each window; absent if all are zero. */

/** The parts of a main thread's activity, from the bottom of a chart up. Ranks have `rest`. */
const ACTIVITIES = [
  ["kernels", "kernels"], ["copies", "copies"], ["fences", "fences"], ["host", "host code"],
  ["blocked", "blocked"], ["rest", "host code or blocked"], ["mpi", "MPI"]
];

/** @param {Series} series @param {number} first @param {number} end */
function sumOf(series, first, end) {
  let sum = 0;
  for (let at = first; series && at < end; at++) sum += series[at];
  return sum;
}

/**
 * The parts that have any time in these windows, each with its share of them.
 * @param {Activity} activity
 * @param {number} first
 * @param {number} end
 */
function sharesOf(activity, first, end) {
  const parts =
      ACTIVITIES.map(([key, name]) => ({key, name, sum: sumOf(activity[key], first, end)}));
  const all = parts.reduce((sum, part) => sum + part.sum, 0);
  return parts.filter(part => part.sum > 0).map(part => ({...part, share: part.sum / all}));
}

/** @param {Activity} activity @param {number} first @param {number} end */
function describeActivity(activity, first, end) {
  return sharesOf(activity, first, end)
      .filter(part => part.share >= 0.0005)
      .map(part => `${part.name} ${asPercent(part.share)}`)
      .join(" · ");
}

class TimeRange {
  /** @param {Profile} profile */
  constructor({time, elapsed, whole}) {
    this.time = time;
    this.wholeRun = whole;
    this.windows = time?.windows ?? 0;
    this.window = time?.window ?? 0;
    /** The last window ends with the run. */
    this.length =
        Math.min(Math.max(elapsed, (this.windows - 0.9) * this.window), this.windows * this.window);
    this.first = 0;
    this.end = this.windows;
    /** @type {(() => void)[]} */
    this.listeners = [];
  }

  get isWhole() { return this.first === 0 && this.end === this.windows; }

  /** The mean rank's seconds in the range, which shares refer to. */
  get whole() {
    if (this.isWhole) return this.wholeRun;
    return ACTIVITIES.reduce((sum, [key]) => sum + this.secondsIn(this.time?.activity[key]), 0);
  }

  get title() { return this.isWhole ? "the whole run" : this.spell(this.first, this.end); }

  /** @param {number} window Its start, or that of the one after the last. */
  secondsAt(window) { return Math.min(window * this.window, this.length); }

  /** @param {number} window @returns {number} From 0 to 1 along an axis. */
  placeOf(window) { return ratio(this.secondsAt(window), this.length); }

  /** @param {number} place */
  windowAt(place) {
    return clamped(Math.floor(place * this.length / this.window), 0, this.windows - 1);
  }

  /** @param {number} first @param {number} end */
  spell(first, end) {
    return `${asSeconds(this.secondsAt(first))} to ${asSeconds(this.secondsAt(end))}`;
  }

  /** @param {Series} series */
  secondsIn(series) { return sumOf(series, this.first, this.end) * (this.time?.tick ?? 0); }

  /**
   * The exact figure for the whole run, and else what the windows hold of it.
   * @param {number} seconds
   * @param {Series} series
   */
  of(seconds, series) { return this.isWhole ? seconds : this.secondsIn(series); }

  /** @param {number} one @param {number} other The windows at its ends, in any order. */
  choose(one, other) {
    const first = Math.min(one, other), end = Math.max(one, other) + 1;
    if (first === this.first && end === this.end) return;
    [this.first, this.end] = [first, end];
    for (const listener of this.listeners) listener();
  }

  clear() {
    if (!this.isWhole) this.choose(0, this.windows - 1);
  }

  /** @param {() => void} listener Called now, and after each change. */
  follow(listener) {
    this.listeners.push(listener);
    listener();
  }
}
