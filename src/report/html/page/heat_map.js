// @ts-check
// A matrix of coloured cells on a canvas, with a cursor for the mouse and the keys.

/**
 * @typedef {object} Matrix
 * @property {string} label
 * @property {number} rows
 * @property {number} columns
 * @property {(column: number) => number} placeOf Of its left edge, from 0 to 1.
 * @property {(row: number) => string} rowName
 * @property {() => string} color
 * @property {(row: number, column: number) => number} strength From 0 to 1.
 * @property {(row: number, column: number) => Content[]} describe
 */

const MAP_HEIGHT = 300, HIGHEST_CELL = 30, NAME_HEIGHT = 15;

/** @param {string} color @param {string} least @param {string} most */
function colorScale(color, least, most) {
  const ramp = make("i", "ramp");
  ramp.style.background = `linear-gradient(to right, transparent, var(--${color}))`;
  return make("span", "", least, ramp, most);
}

class HeatMap {
  /** @param {Matrix} matrix */
  constructor(matrix) {
    this.matrix = matrix;
    /** Never under a pixel, or the one odd row of a thousand could vanish. */
    this.rowHeight = clamped(Math.floor(MAP_HEIGHT / matrix.rows), 1, HIGHEST_CELL);
    this.row = this.column = 0;
    this.canvas = document.createElement("canvas");
    this.canvas.style.height = `${matrix.rows * this.rowHeight}px`;
    this.cursor = make("div", "cursor");
    this.cursor.hidden = true;
    this.plot = withAttributes(make("div", "cells", this.canvas, this.cursor),
                               {tabindex: 0, role: "application", "aria-label": matrix.label});
    this.names = make("div", "names");
    this.readout = withAttributes(make("div", "readout"), {"aria-live": "polite"});
    this.listen();
  }

  listen() {
    const {plot, matrix} = this;
    plot.addEventListener("mousemove", ({clientX, clientY}) => {
      const {left, top, width} = plot.getBoundingClientRect();
      let column = 0;
      while (column < matrix.columns && matrix.placeOf(column + 1) <= (clientX - left) / width)
        column++;
      this.point(Math.floor((clientY - top) / this.rowHeight), column);
    });
    plot.addEventListener("keydown", event => {
      const step = new Map([
                     ["ArrowUp", [-1, 0]], ["ArrowDown", [1, 0]], ["ArrowLeft", [0, -1]],
                     ["ArrowRight", [0, 1]], ["PageUp", [-16, 0]], ["PageDown", [16, 0]]
                   ]).get(event.key);
      if (!step) return;
      event.preventDefault();
      this.point(this.row + step[0], this.column + step[1]);
      this.cursor.scrollIntoView({block: "nearest"});
    });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    document.addEventListener("themechange", () => this.draw());
  }

  /** @param {number} row @param {number} column */
  point(row, column) {
    const {rows, columns, placeOf, describe} = this.matrix;
    this.row = clamped(row, 0, rows - 1);
    this.column = clamped(column, 0, columns - 1);
    this.cursor.hidden = false;
    Object.assign(this.cursor.style, {
      top: `${this.row * this.rowHeight}px`,
      height: `${this.rowHeight}px`,
      left: cssPercent(placeOf(this.column)),
      width: cssPercent(placeOf(this.column + 1) - placeOf(this.column))
    });
    this.readout.replaceChildren(...describe(this.row, this.column));
  }

  drawNames() {
    const {rowHeight, matrix} = this,
                      step = 2 ** Math.max(Math.ceil(Math.log2(NAME_HEIGHT / rowHeight)), 0);
    this.names.replaceChildren();
    for (let row = 0; row < matrix.rows; row += step)
      Object.assign(this.names.appendChild(make("div", "", matrix.rowName(row))).style, {
        height: `${Math.min(step, matrix.rows - row) * rowHeight}px`,
        lineHeight: `${Math.max(rowHeight, NAME_HEIGHT - 3)}px`
      });
  }

  draw() {
    const {rowHeight, matrix} = this, width = this.canvas.clientWidth;
    if (!width) return;
    this.drawNames();
    const brush = new FlameBrush(this.canvas), height = rowHeight > 5 ? rowHeight - 1 : rowHeight;
    brush.dip(matrix.color(), 1);
    for (let column = 0; column < matrix.columns; column++) {
      const left = Math.round(matrix.placeOf(column) * width);
      const span = Math.max(Math.round(matrix.placeOf(column + 1) * width) - left, 1);
      for (let row = 0; row < matrix.rows; row++) {
        const strength = matrix.strength(row, column);
        if (!(strength > 0)) continue;
        brush.pen.globalAlpha = Math.min(strength, 1);
        brush.pen.fillRect(left, row * rowHeight, span, height);
      }
    }
  }
}
