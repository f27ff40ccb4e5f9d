// @ts-check
// Figures as base/units.c spells them, so that the page and the text report agree.

/** @param {number} value @param {string[]} units */
function scaled(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  const size = Math.abs(value);
  return value.toFixed(unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2) + units[unit];
}

/** @param {number} value */
function asSeconds(value) { return value ? scaled(value * 1e9, [" ns", " us", " ms", " s"]) : "0"; }

/** @param {number} value */
function asBytes(value) { return scaled(value, [" B", " kB", " MB", " GB", " TB", " PB", " EB"]); }

/** @param {number} value */
function asCount(value) {
  return scaled(value, value < 1e7 ? [""] : ["", "k", "M", "G", "T", "P"]);
}

/** @param {number} part */
function asPercent(part) { return `${(100 * part).toFixed(1)}%`; }

/** @param {number} value @param {string} unit */
function asAmount(value, unit) {
  if (unit === "B") return asBytes(value);
  if (unit === "s") return asSeconds(value);
  const isLarge = Math.abs(value) >= 999.5;
  if (isLarge && /^(W|J|Hz)$|\/s/.test(unit))
    return scaled(value, [" ", " k", " M", " G", " T", " P"]) + unit;
  if (!unit && Math.abs(value) >= 1e7) return asCount(value);
  return Number(value.toPrecision(isLarge ? 7 : 3)) + (unit && unit[0] !== "%" ? " " : "") + unit;
}

/** @param {(value: number) => string} spell */
function signed(spell) {
  return (/** @type {number} */ value) => (value > 0 ? "+" : "") + spell(value);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) { return `${asCount(count)} ${noun}${count === 1 ? "" : "s"}`; }

/** @param {number} value @param {number} least @param {number} most */
function clamped(value, least, most) { return Math.min(Math.max(value, least), most); }

/** @param {number} part @param {number} whole */
function ratio(part, whole) { return whole > 0 ? part / whole : 0; }

/**
 * The value of a figure that C has spelled, or NaN if it is blank.
 * @param {string} text
 */
function valueOfFigure(text) {
  /** @type {Record<string, number>} */
  const prefixes = {n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15};
  text = text.replace("~", "");
  return parseFloat(text) * (prefixes[text.replace(/^[-+.\de]+ ?/, "")[0]] ?? 1);
}
