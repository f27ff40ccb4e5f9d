// @ts-check
// A table that sorts, searches and takes keys. Only the rows in sight are in the document.

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(id: number) => number | string} value What it sorts by; NaN for a blank.
 * @property {(id: number, query: string) => Content[]} cell
 * @property {number} [width] In pixels. The column without one takes the rest,
 * @property {number} [narrowest] and at least this.
 * @property {boolean} [ascends] When it is first sorted by, as words do.
 * @property {boolean} [isWords]
 */

const ROW_HEIGHT = 22, HEAD_HEIGHT = 26, SPARE_ROWS = 8, NARROWEST_NAME = 340;
const INDENT = 14, DEEPEST_INDENT = 24;
let tablesMade = 0;

/**
 * Blanks come last either way.
 * @param {Column} column
 * @param {number} sign
 * @returns {Order}
 */
function orderBy(column, sign) {
  return (a, b) => {
    const left = column.value(a), right = column.value(b);
    if (left < right) return -sign;
    if (left > right) return sign;
    return +Number.isNaN(left) - +Number.isNaN(right) || a - b;
  };
}

class Table {
  /**
   * @param {string} label
   * @param {Column[]} columns
   * @param {ListRows | TreeRows} rows
   * @param {number} sortedBy The index of a column, or -1 to keep the rows' order.
   */
  constructor(label, columns, rows, sortedBy = 1) {
    this.columns = columns;
    this.rows = rows;
    this.folding = rows instanceof TreeRows ? rows : undefined;
    this.id = `table${tablesMade++}`;
    this.query = "";
    /** @type {number[]} */
    this.shown = [];
    this.selected = this.sortedBy = -1;
    this.sign = 1;
    /** @type {(id: number) => void} */
    this.onSelect = () => {};
    /** @type {(id: number) => void} */
    this.onOpen = () => {};
    /** @type {(id: number) => number} The row's line of source, or -1. */
    this.lineOf = () => -1;

    this.headings = columns.map((column, index) => this.makeHeading(column, index));
    this.body = withAttributes(make("div", "body"), {role: "rowgroup"});
    this.tally = make("span", "faint tally");
    const head = withAttributes(make("div", "row head", ...this.headings), {role: "row"});
    this.element = withAttributes(
        make("div", "table", head, this.body),
        {role: this.folding ? "treegrid" : "grid", tabindex: 0, "aria-label": label});
    const widths = columns.map(({width}) => width ? `${width}px` : "minmax(0, 1fr)");
    this.element.style.setProperty("--columns", widths.join(" "));
    this.widen(columns.find(column => !column.width)?.narrowest ?? NARROWEST_NAME);
    this.listen();
    if (sortedBy >= 0) this.sortBy(sortedBy);
    if (sortedBy < 0) this.refresh();
  }

  /** @param {number} narrowest Of the column that takes the rest; below it, the table scrolls. */
  widen(narrowest) {
    const least = this.columns.reduce((sum, column) => sum + (column.width ?? narrowest), 0);
    this.element.style.setProperty("--least-width", `${least}px`);
  }

  listen() {
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", event => {
      if (event.target === this.element && this.press(event.key)) event.preventDefault();
    });
    this.body.addEventListener("mousedown", event => this.click(event));
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {Column} column @param {number} index */
  makeHeading(column, index) {
    const sorter = button("", column.title, () => this.sortBy(index));
    return withAttributes(make("div", column.isWords ? "words" : "", sorter),
                          {role: "columnheader", title: column.title});
  }

  /** @param {number} index */
  sortBy(index) {
    const column = this.columns[index];
    this.sign = index === this.sortedBy ? -this.sign : column.isWords || column.ascends ? 1 : -1;
    this.headings[this.sortedBy]?.removeAttribute("aria-sort");
    this.headings[index].setAttribute("aria-sort", this.sign > 0 ? "ascending" : "descending");
    this.sortedBy = index;
    this.element.scrollTop = 0;
    this.resort();
  }

  /** For when the rows' values have changed. */
  resort() {
    this.rows.sort(orderBy(this.columns[this.sortedBy], this.sign));
    this.refresh();
  }

  /** @param {string} query */
  search(query) {
    if (query === this.query) return;
    this.query = query;
    this.element.scrollTop = 0;
    this.refresh();
  }

  refresh() {
    this.shown = this.rows.list(this.query);
    this.tally.textContent = counted(this.shown.length, "row");
    this.element.setAttribute("aria-rowcount", `${this.shown.length + 1}`);
    this.body.style.height = `${Math.max(this.shown.length, 1) * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const {scrollTop, clientHeight} = this.element;
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS,
                         this.shown.length);
    const first = Math.min(Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0), end);
    const rows = this.shown.slice(first, end).map((id, at) => this.makeRow(id, first + at));
    if (!this.shown.length)
      rows.push(make("div", "note", this.query ? "No name matches." : "Nothing was recorded."));
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...rows);
  }

  /** @param {number} id @param {number} place */
  makeRow(id, place) {
    const cells =
        this.columns.map(column => withAttributes(make("div", column.isWords ? "words" : "",
                                                       ...column.cell(id, this.query)),
                                                  {role: "gridcell"}));
    const widest = this.columns.findIndex(column => !column.width);
    cells[widest].title = this.columns[widest].cell(id, "").map(textOf).join(" ").trim();
    const row = withAttributes(make("div", "row", ...cells), {
      role: "row",
      id: `${this.id}-${id}`,
      "aria-rowindex": place + 2,
      "aria-selected": id === this.selected
    });
    // Keys reach a row's links through the row.
    for (const link of row.querySelectorAll("button")) link.tabIndex = -1;
    if (!this.folding) return row;
    const {tree, unfolded} = this.folding, fold = make("span", "fold");
    fold.style.marginLeft = `${INDENT * Math.min(tree.depth[id] - 1, DEEPEST_INDENT)}px`;
    cells[0].prepend(fold);
    row.setAttribute("aria-level", `${tree.depth[id]}`);
    if (tree.childCount(id)) row.setAttribute("aria-expanded", `${!!unfolded[id]}`);
    return row;
  }

  /**
   * Selects a row and brings it into sight, without telling `onSelect`.
   * @param {number} id
   */
  show(id, isCentred = false) {
    if (this.folding && id >= 0 && !this.shown.includes(id)) {
      this.folding.reveal(id);
      this.refresh();
    }
    this.selected = id;
    this.element.setAttribute("aria-activedescendant", `${this.id}-${id}`);
    const top = this.shown.indexOf(id) * ROW_HEIGHT, {scrollTop, clientHeight} = this.element;
    const lowest = top + ROW_HEIGHT + HEAD_HEIGHT - clientHeight;
    if (top >= 0)
      this.element.scrollTop =
          isCentred ? (lowest + top) / 2 : Math.min(Math.max(scrollTop, lowest), top);
    this.draw();
  }

  /** @param {number} id */
  select(id) {
    this.show(id);
    this.onSelect(id);
  }

  /** @param {MouseEvent} event */
  click(event) {
    const offset = event.clientY - this.body.getBoundingClientRect().top;
    const id = this.shown[Math.floor(offset / ROW_HEIGHT)];
    const target = /** @type {Element} */ (event.target), isOnFold = target.matches(".fold");
    if (id === undefined || event.button || target.matches("button")) return;
    // The row under the pointer is about to be replaced, which would lose the focus.
    event.preventDefault();
    this.element.focus({preventScroll: true});
    this.select(id);
    if (isOnFold) this.fold(this.folding?.unfolded[id] ? "ArrowLeft" : "ArrowRight");
    if (!isOnFold && event.detail === 2) this.onOpen(id);
  }

  /** @param {string} key @returns {boolean} Whether it was one of the table's. */
  press(key) {
    const at = this.shown.indexOf(this.selected), last = this.shown.length - 1;
    const page = Math.floor((this.element.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT);
    const target = new Map([
                     ["ArrowDown", at + 1], ["ArrowUp", at - 1], ["PageDown", at + page],
                     ["PageUp", at - page], ["Home", 0], ["End", last]
                   ]).get(key);
    if (target !== undefined && last >= 0) {
      this.select(this.shown[Math.min(Math.max(target, 0), last)]);
      return true;
    }
    if (at < 0) return false;
    if (key === "Enter") this.onOpen(this.selected);
    return key === "Enter" || this.fold(key);
  }

  /** @param {string} key */
  fold(key) {
    if (!this.folding || !["ArrowLeft", "ArrowRight", "*"].includes(key)) return false;
    const {tree, unfolded} = this.folding, node = this.selected;
    const isUnfolded = unfolded[node] && tree.childCount(node);
    if (key === "*") {
      this.folding.unfoldBeneath(node);
    } else if (key === "ArrowRight") {
      if (isUnfolded) this.press("ArrowDown");
      unfolded[node] = 1;
    } else {
      if (!isUnfolded && tree.parent[node] !== tree.root) this.select(tree.parent[node]);
      unfolded[node] = 0;
    }
    this.refresh();
    return true;
  }
}
