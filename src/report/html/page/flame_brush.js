// @ts-check
// Paints the flame graph's frames in the page's colours, at the screen's resolution.

const LONGEST_LABEL = 400, SHORTEST_START = 10;

class FlameBrush {
  /**
   * Clears the canvas.
   * @param {HTMLCanvasElement} canvas
   */
  constructor(canvas) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    this.theme = getComputedStyle(canvas);
    /** @type {Record<string, string>} */
    this.colors = {};
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `12px ${this.theme.fontFamily}`;
  }

  /** @param {string} name @param {number} opacity */
  dip(name, opacity) {
    this.colors[name] = this.colors[name] ?? this.theme.getPropertyValue(`--${name}`);
    this.pen.fillStyle = this.pen.strokeStyle = this.colors[name];
    this.pen.globalAlpha = opacity;
  }

  /**
   * On whole pixels, with a gap.
   * @param {Frame} frame
   * @returns {[number, number, number, number]}
   */
  box({x, level, width}) {
    const left = Math.round(x), span = Math.max(Math.round(x + width) - left - 1, 1);
    return [left, level * FRAME_HEIGHT, span, FRAME_HEIGHT - 1];
  }

  /** @param {Frame} frame @param {string} color @param {number} opacity */
  fill(frame, color, opacity) {
    this.dip(color, opacity);
    this.pen.fillRect(...this.box(frame));
  }

  /** @param {Frame} frame */
  hatch(frame) {
    const [left, top, width, height] = this.box(frame);
    this.dip("faint", 0.3);
    for (let x = left; x < left + width; x += 2) this.pen.fillRect(x, top, 1, height);
  }

  /** @param {Frame} frame @param {boolean} isDashed */
  outline(frame, isDashed) {
    const [left, top, width, height] = this.box(frame);
    this.dip("text", 1);
    this.pen.setLineDash(isDashed ? [3, 3] : []);
    this.pen.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
  }

  /** @param {Frame} frame @param {string} name @param {string} figure @param {boolean} isDimmed */
  label(frame, name, figure, isDimmed) {
    const [left, top, width] = this.box(frame), room = width - 2 * LABEL_MARGIN,
                      baseline = top + 14;
    const text = this.fitted(name, room), used = this.pen.measureText(`${text}  `).width;
    this.dip("text", isDimmed ? 0.45 : 1);
    this.pen.fillText(text, left + LABEL_MARGIN, baseline);
    this.dip("text", isDimmed ? 0.3 : 0.7);
    if (text === name && used + this.pen.measureText(figure).width <= room)
      this.pen.fillText(figure, left + LABEL_MARGIN + used, baseline);
  }

  /**
   * Loses the middle, since names often differ only at the end.
   * @param {string} name
   * @param {number} room
   */
  fitted(name, room) {
    let text = name, kept = Math.min(name.length, LONGEST_LABEL);
    for (let width; (width = this.pen.measureText(text).width) > room;) {
      kept = Math.min(kept - 1, Math.ceil(text.length * room / width));
      if (kept < 2) return "";
      const start = Math.max(Math.ceil(kept / 2), Math.min(kept, SHORTEST_START));
      text = `${name.slice(0, start)}…${name.slice(name.length - (kept - start))}`;
    }
    return text;
  }
}
