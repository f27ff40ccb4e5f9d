// @ts-check
// What every page has: the heading, the tabs, the search, the theme and the global keys.

/**
 * @typedef {object} View
 * @property {HTMLElement[]} panels
 * @property {Table[]} tables
 * @property {() => FlameGraph} [flame]
 * @property {TimeRange} [range] That it follows.
 * @property {(item: number) => void} [reveal] Selects a node or a line.
 * @property {() => number} [chosen] The item that Back returns to.
 * @property {() => void} [start] Once its panels are in the document.
 */
/** @typedef {{title: string, build: () => View}} Tab */

/**
 * @param {string} title
 * @param {string[]} lines
 * @param {Content[][]} figures
 * @param {string[]} notices
 */
function showHeading(title, lines, figures, notices) {
  document.title = `${title} · kscope`;
  byId("title").textContent = title;
  byId("identity").append(...lines.map(line => make("p", "", line)));
  for (const [name, value] of figures)
    byId("summary").append(make("div", "", make("dt", "", name), make("dd", "", value)));
  byId("notices").append(...notices.map(notice => make("p", "", notice)));
}

/**
 * The text report's lines below its headline.
 * @param {Run} run
 * @param {string[]} tones
 */
function linesOf(run, ...tones) {
  return run.heading.filter(line => tones.includes(line.tone)).map(line => line.text);
}

/** @param {Run} run */
function noticesOf(run) {
  return [...linesOf(run, "alarm"), ...run.warnings.map(line => line.text)];
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  document.dispatchEvent(new Event("themechange"));
}

class Shell {
  /** @param {Tab[]} tabs Each is built when it is first chosen. */
  constructor(tabs) {
    this.tabs = tabs;
    /** @type {View[]} */
    this.views = [];
    this.current = 0;
    /** @type {(line: number) => void} */
    this.onSource = () => {};
    this.box = /** @type {HTMLInputElement} */ (byId("search"));
    this.buttons = tabs.map((tab, index) => withAttributes(
                                button("", tab.title, () => this.choose(index)), {role: "tab"}));
    this.holders = tabs.map(
        tab => withAttributes(make("div", "view"), {role: "tabpanel", "aria-label": tab.title}));
    byId("tabs").append(...this.buttons);
    byId("views").append(...this.holders);
    this.listen();
    this.choose(0);
  }

  listen() {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    setTheme(dark.matches);
    dark.addEventListener("change", () => setTheme(dark.matches));
    byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
    byId("help").onclick = () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
    addEventListener("popstate", ({state}) => {
      if (!state) return;
      this.choose(state.tab);
      if (state.item >= 0) this.view.reveal?.(state.item);
    });
    this.box.addEventListener("input", () => this.search());
    document.addEventListener("keydown", event => {
      const isOthers = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
      if (!isOthers && !byId("keys").hasAttribute("open") && this.press(event))
        event.preventDefault();
    });
  }

  get view() { return this.views[this.current]; }

  /** @param {number} index */
  choose(index) {
    this.current = index;
    this.holders.forEach((holder, at) => holder.hidden = at !== index);
    this.buttons.forEach((tab, at) => tab.setAttribute("aria-selected", `${at === index}`));
    if (!this.views[index]) {
      this.views[index] = this.tabs[index].build();
      this.holders[index].append(...this.view.panels);
      this.view.start?.();
    }
    this.search();
    for (const table of this.view.tables) table.draw();
  }

  search() {
    const query = this.box.value.trim().toLowerCase();
    for (const table of this.view.tables) table.search(query);
    this.view.flame?.().search(query);
  }

  /**
   * Follows a link, so that the browser's Back returns from it.
   * @param {string} title
   * @param {number} item For the view's `reveal`.
   */
  go(title, item = -1) {
    const tab = this.tabs.findIndex(one => one.title === title);
    if (tab < 0) return;
    history.replaceState({tab: this.current, item: this.view.chosen?.() ?? -1}, "");
    history.pushState({tab, item}, "");
    this.box.value = "";
    this.choose(tab);
    if (item >= 0) return this.view.reveal?.(item);
    this.focusTable();
  }

  focusTable() {
    (this.view.tables[0]?.element ?? this.buttons[this.current]).focus({preventScroll: true});
  }

  /** @param {KeyboardEvent} event @returns {boolean} Whether the key was used. */
  press({key, target}) {
    if (key === "Escape") {
      const flame = this.view.flame?.();
      if (!this.box.value) flame?.zoom(flame.tree.root);
      if (!this.box.value) this.view.range?.clear();
      this.box.value = "";
      this.search();
      if (target === this.box) this.focusTable();
    } else if (target === this.box) {
      if (key !== "Enter" && key !== "ArrowDown") return false;
      this.focusTable();
      this.view.tables[0]?.press("Home");
    } else if (target instanceof HTMLSelectElement) {
      return false;
    } else if (key === "s") {
      const table = this.view.tables.find(one => one.element === target) ?? this.view.tables[0];
      if (table?.selected >= 0) this.onSource(table.lineOf(table.selected));
    } else if (key === "[" || key === "]") {
      this.choose((this.current + (key === "]" ? 1 : this.tabs.length - 1)) % this.tabs.length);
      this.focusTable();
    } else if (key === "/") {
      this.box.focus();
      this.box.select();
    } else if (key === "t" || key === "?") {
      byId(key === "t" ? "theme" : "help").click();
    } else if (this.tabs[Number(key) - 1]) {
      this.choose(Number(key) - 1);
      this.focusTable();
    } else {
      return false;
    }
    return true;
  }
}
