// @ts-check
// The small pieces that views are made of. Strings only ever become text nodes.

/** @typedef {Node | string} Content */

/** @param {string} id */
function byId(id) { return /** @type {HTMLElement} */ (document.getElementById(id)); }

/** @param {string} tag @param {string} className @param {Content[]} children */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {HTMLElement} element @param {Record<string, string | number | boolean>} attributes */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

/** @param {Content} content */
function textOf(content) { return typeof content === "string" ? content : content.textContent; }

/** @param {string} className @param {string} label @param {() => void} action */
function button(className, label, action) {
  const element = make("button", className, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} title @param {Content[]} remarks @param {Content[]} body */
function panel(title, remarks, ...body) {
  const notes = remarks.map(note => typeof note === "string" ? make("span", "faint", note) : note);
  return make("section", "panel", make("div", "caption", make("h2", "", title), ...notes), ...body);
}

/**
 * Lets a panel take the height that the others leave.
 * @param {HTMLElement} element
 */
function filling(element) {
  element.classList.add("fills");
  return element;
}

/** @param {string} color The name of one in colors.css. */
function swatch(color) {
  const element = make("i", "swatch");
  element.style.background = `var(--${color})`;
  return element;
}

/** @param {string[][]} entries Each a colour and its meaning. */
function legend(entries) {
  return make("div", "legend",
              ...entries.map(([color, meaning]) => make("span", "", swatch(color), meaning)));
}

/** @param {number} part */
function cssPercent(part) { return `${100 * clamped(part, 0, 1)}%`; }

/** @param {number} part */
function shareBar(part) {
  const element = make("span", "bar", asPercent(part));
  element.style.setProperty("--part", cssPercent(part));
  return element;
}

/**
 * All from 0 to 1.
 * @param {number} from
 * @param {number} tick
 * @param {number} to
 */
function rangeBar(from, tick, to, color = "for") {
  const span = make("i"), mark = make("b");
  span.style.left = cssPercent(from);
  span.style.width = cssPercent(to - from);
  span.style.background = `var(--${color})`;
  mark.style.left = cssPercent(tick);
  return make("span", "range", span, mark);
}

/**
 * @param {string} text
 * @param {string} query In lower case.
 * @returns {Content[]}
 */
function highlighted(text, query) {
  const start = query ? text.toLowerCase().indexOf(query) : -1, end = start + query.length;
  if (start < 0) return [text];
  return [text.slice(0, start), make("mark", "", text.slice(start, end)), text.slice(end)];
}
