// @ts-check
// A source file with the time beside each line, what the chosen line's time consists of, and the
// costliest lines of all files.

const MOST_CALLS_SHOWN = 8, LEAST_PART_OF_LINE = 0.005, CODE_LETTER_WIDTH = 7.25;

class SourceView {
  /** @param {Profile} profile @param {Tree} tree @param {TimeRange} range @param {Links} links */
  constructor(profile, tree, range, links) {
    this.profile = profile;
    this.tree = tree;
    this.range = range;
    this.links = links;
    this.code = links.code;
    this.file = NaN;
    this.line = -1;
    this.text = new SourceText({name: ""});
    /** @type {Map<number, number>} From a row of the pane to its index in `code.lines`. */
    this.timed = new Map();
    /** @type {Map<number, Call[]>} */
    this.callsFrom = new Map();
    for (const call of this.code.calls)
      (this.callsFrom.get(call.from) ?? this.callsFrom.set(call.from, []).get(call.from))
          ?.push(call);
    this.findingLines = profile.findings.map(finding => this.code.find(finding.site));

    this.timeline = profile.time && new Timeline(range, profile.time, true);
    this.rows = new ListRows([], row => this.text.lines[row - 1] ?? this.summary(row));
    this.pane = this.makePane();
    this.ranking = this.makeRanking();
    this.marks = withAttributes(make("div", "marks"), {"aria-hidden": true});
    this.notice = make("p", "remark");
    this.details = make("div", "account details");
    this.picker = this.makePicker();
    this.tables = [this.pane, this.ranking];
    const remark = make("span", "faint");
    const side =
        make("div", "side", panel("This line", ["in the whole run"], this.details),
             filling(panel("Costliest lines", ["by their own time"], this.ranking.element)));
    const pane = filling(panel("Source", [this.picker, remark], this.notice,
                               make("div", "marked", this.pane.element, this.marks)));
    this.panels =
        [...(this.timeline ? [this.timeline.element] : []), make("div", "beside", pane, side)];
    range.follow(() => {
      remark.textContent = range.isWhole ? "A line's time includes all that it calls."
                                         : `${range.title}; the lines' times are rough estimates`;
      for (const table of this.tables) table.resort();
      this.drawMarks();
    });
  }

  chosen() { return this.line; }

  start() {
    const {shown} = this.ranking;
    this.show(shown.find(at => this.code.lines[at].line) ?? shown[0] ?? 0);
  }

  /** @param {number} row */
  lineAt(row) { return this.code.lines[this.timed.get(row) ?? -1]; }

  /** @param {Line} line @returns {Part[]} */
  partsOf({parts, total}) {
    return this.profile.account.filter(({key}) => parts[key] > LEAST_PART_OF_LINE * total)
        .map(part => ({...part, seconds: parts[part.key]}));
  }

  /** @param {Line} line */
  colorOf(line) {
    if (line.device > line.total) return "device";
    return this.partsOf(line).sort((a, b) => b.seconds - a.seconds)[0]?.key ?? "host";
  }

  /**
   * What stands in the place of a line's text.
   * @param {number} row
   */
  summary(row) {
    const calls = (this.callsFrom.get(this.timed.get(row) ?? -1) ??
                   []).filter(call => call.to < 0 || call.node === undefined);
    const names = new Set(calls.sort((a, b) => b.total - a.total).map(call => this.calleeOf(call)));
    const name = this.lineAt(row)?.name ?? "";
    return names.size ? `${name} → ${[...names].slice(0, 3).join(", ")}` : name;
  }

  /**
   * Goes beside a line's place, unless that is only the function.
   * @param {number} at
   */
  functionAt(at) {
    const {file, line, name} = this.code.lines[at];
    return file < 0 ? "" : line ? name : `rare lines of ${name}`;
  }

  /** @param {Call} call */
  calleeOf({to, node, callee}) {
    return to >= 0 ? this.code.lines[to].name : callee ?? this.tree.name(node ?? 0);
  }

  makePane() {
    const {range} = this;
    /** @param {"total" | "device"} key @returns {Figure} */
    const figure = key => row => {
      const line = this.lineAt(row);
      return (line && range.of(line[key], line.windows?.[key])) || NaN;
    };
    /** @param {number} seconds @param {number} row */
    const bar = (seconds, row) => {
      const line = this.lineAt(row), share = ratio(seconds, range.whole);
      const parts = this.partsOf(line).filter(part => part.seconds * share >
                                                          LEAST_PART_OF_LINE * line.total ||
                                                      part.key === this.colorOf(line));
      return make("span", "gauge", stackedBar(parts, line.total / Math.min(share, 1)),
                  share < LEAST_PART ? "<0.1%" : asPercent(share));
    };
    /** @param {number} row */
    const series = row => {
      const line = this.lineAt(row);
      return line?.windows?.[line.device > line.total ? "device" : "total"];
    };
    /** @type {Column["cell"]} */
    const number = row => {
      const finding = this.findingLines.indexOf(this.timed.get(row) ?? NaN);
      return [
        finding < 0 ? "" : make("span", "number", `${finding + 1}`),
        make("span", "faint", this.file < 0 ? "" : `${row}`)
      ];
    };
    /** @type {Column["cell"]} */
    const text = (row, query) => [this.text.lines.length
                                      ? make("code", "", ...this.text.shown(row, query))
                                      : make("span", "", ...highlighted(this.summary(row), query))];
    const columns = [
      figureColumn("Share", figure("total"), bar, 116),
      figureColumn("Time", figure("total"), asSeconds, 68)
    ];
    if (this.code.lines.some(line => line.device))
      columns.push(figureColumn("GPU", figure("device"), asSeconds, 68));
    if (range.windows)
      columns.push(sparkColumn(range, series, row => this.colorOf(this.lineAt(row)), 80));
    columns.push({title: "Line", value: row => row, cell: number, width: 66, ascends: true},
                 {title: "Code", value: row => row, cell: text, isWords: true});
    const table = new Table("Source", columns, this.rows, columns.length - 2);
    table.element.classList.add("source");
    table.element.addEventListener("keydown", ({key, ctrlKey, metaKey}) => {
      if ((key === "n" || key === "p") && !ctrlKey && !metaKey) this.skip(key === "n" ? 1 : -1);
    });
    table.onSelect = row => this.explain(this.timed.get(row) ?? -1);
    table.onOpen = row => {
      const inward =
          (this.callsFrom.get(this.timed.get(row) ?? -1) ?? []).filter(call => call.to >= 0);
      if (inward.length) this.links.line(inward.reduce((a, b) => b.total > a.total ? b : a).to);
    };
    return table;
  }

  makeRanking() {
    const {code, range} = this, {lines} = code;
    /** @type {Figure} */
    const own = at => range.of(lines[at].own, lines[at].windows?.own);
    /** @param {number} at */
    const place = at => spellSite(code.siteOf(at));
    const columns = [
      {
        ...nameColumn("Line", place, at => this.functionAt(at), at => this.colorOf(lines[at])),
        narrowest: 120
      },
      figureColumn("Own", own, seconds => shareBar(ratio(seconds, range.whole)), 84)
    ];
    const rows =
        new ListRows([...lines.keys()], at => `${place(at)}\n${lines[at].name}`, at => own(at) > 0);
    const table = new Table("Costliest lines", columns, rows);
    table.onSelect = at => this.show(at);
    table.onOpen = () => this.pane.element.focus();
    return table;
  }

  makePicker() {
    const {files, lines} = this.code, picker = document.createElement("select");
    const own = new Map(files.map((_, at) => [at, 0]));
    for (const line of lines) own.set(line.file, (own.get(line.file) ?? 0) + line.own);
    for (const [at, seconds] of own) {
      const name = at < 0 ? "(no file)" : fileNameOf(files[at].name);
      picker.add(new Option(`${name}, ${asPercent(ratio(seconds, this.profile.whole))}`, `${at}`));
    }
    picker.addEventListener("change", () => {
      const its = [...lines.keys()].filter(at => lines[at].file === Number(picker.value));
      this.show(its.reduce((a, b) => lines[b].own > lines[a].own ? b : a));
    });
    picker.setAttribute("aria-label", "File");
    return picker;
  }

  /** @param {SourceFile} [file] */
  noticeOf(file) {
    if (!file) return "These functions have no lines, which takes code that is built with -g.";
    if (file.refusal) return `The page lacks the text of ${file.name}: ${file.refusal}.`;
    if (!file.text)
      return "The page holds no source text. To add it: kscope report --format html --source FOLDER";
    return (file.movedTo ? `Built from ${file.name}, and read from ${file.movedTo}. ` : "") +
           (file.isNewer ? "The file is newer than the run, so its lines may have moved." : "");
  }

  /** @param {number} index Of a file, or -1 for the functions that have none. */
  open(index) {
    const {files, lines} = this.code, file = files[index];
    this.file = index;
    this.text = new SourceText(file ?? {name: ""});
    const its =
        [...lines.keys()].filter(at => lines[at].file === index && (lines[at].line || !file));
    its.sort((a, b) => lines[b].total - lines[a].total);
    this.timed = new Map(its.map((at, place) => [file ? lines[at].line : place + 1, at]));
    const longest = this.text.lines.reduce((most, line) => Math.max(most, line.length), 0);
    this.pane.widen(CODE_LETTER_WIDTH * (Math.min(longest, LONGEST_LINE) + 3));
    this.rows.ids = file?.text ? file.text.map((_, at) => at + 1) : [...this.timed.keys()];
    this.picker.value = `${index}`;
    this.picker.title = file?.name ?? "";
    this.notice.textContent = this.noticeOf(file);
    this.notice.hidden = !this.notice.textContent;
    this.pane.resort();
    this.drawMarks();
  }

  /**
   * The greater of a line's shares on the host and on the GPU.
   * @param {Line} [line]
   */
  shareOf(line) {
    if (!line) return 0;
    const {range} = this, {total, device, windows} = line;
    return ratio(Math.max(range.of(total, windows?.total), range.of(device, windows?.device)),
                 range.whole);
  }

  /** The whole file from top to bottom, with a mark at each line that takes time. */
  drawMarks() {
    const count = this.text.lines.length;
    this.marks.hidden = !count;
    this.marks.replaceChildren();
    for (const [row, at] of count ? this.timed : []) {
      const line = this.code.lines[at], share = this.shareOf(line);
      if (share < LEAST_PART) continue;
      const mark = withAttributes(make("i"), {title: `Line ${row}: ${asPercent(share)}`});
      mark.addEventListener("click", () => this.reveal(at));
      Object.assign(this.marks.appendChild(mark).style, {
        top: cssPercent(row / count),
        width: cssPercent(0.25 + 2 * Math.sqrt(share)),
        background: `var(--${this.colorOf(line)})`
      });
    }
  }

  /** @param {number} step 1 for the next line that takes time, and -1 for the one before. */
  skip(step) {
    const {shown, selected} = this.pane;
    for (let at = shown.indexOf(selected) + step; at >= 0 && at < shown.length; at += step)
      if (this.shareOf(this.lineAt(shown[at])) >= LEAST_PART)
        return this.show(this.timed.get(shown[at]) ?? 0);
  }

  /** @param {number} at An index into `code.lines`. */
  show(at) {
    const {file} = this.code.lines[at];
    if (file !== this.file) this.open(file);
    this.pane.show([...this.timed].find(([, one]) => one === at)?.[0] ?? -1, true);
    this.explain(at);
  }

  /** @param {number} at */
  reveal(at) {
    this.show(at);
    this.pane.element.focus();
  }

  /**
   * @param {string} title
   * @param {Call[]} calls
   * @param {(call: Call) => number} lineOf The line to link to, or -1.
   */
  callLines(title, calls, lineOf) {
    /** @param {Call} call */
    const cost = call => Math.max(call.total, call.device);
    const all = calls.reduce((sum, call) => sum + cost(call), 0);
    const shown = calls.filter(call => cost(call) >= LEAST_PART_OF_LINE * all)
                      .sort((a, b) => cost(b) - cost(a))
                      .slice(0, MOST_CALLS_SHOWN);
    const rows = shown
                     .map(call => {
                       const line = lineOf(call), {node} = call, name = this.calleeOf(call);
                       const words = line >= 0 ? [this.links.toLine(line), make("span", "note", this.functionAt(line))]
                    : node === undefined ? [name]
                                         : [button("link", name, () => this.links.node(node))];
                       if (call.device > call.total) words.unshift(swatch("device"));
                       return figureLine(words, asPercent(ratio(cost(call), this.profile.whole)),
                                         cost(call));
                     });
    const rest = calls.length - shown.length;
    return rows.length ? [make("h3", "", title, make("span", "note", rest ? `and ${rest} more` : "")), ...rows] : [];
  }

  /** @param {number} at An index into `code.lines`, or -1. */
  explain(at) {
    const line = this.code.lines[at], {whole, findings} = this.profile;
    this.ranking.selected = this.line = at;
    this.ranking.draw();
    this.timeline?.trace(line?.windows?.total, line && spellSite(this.code.siteOf(at)));
    if (!line) return this.details.replaceChildren(make("p", "faint", "No time was found here."));
    /** @param {Content[]} name @param {number} seconds */
    const figure = (name, seconds) => figureLine(name, asPercent(ratio(seconds, whole)), seconds);
    const calls = this.callsFrom.get(at) ?? [], parts = this.partsOf(line);
    /** @param {Call} call */
    const isInside = call => call.to >= 0 && call.node !== undefined;
    this.details.replaceChildren(
        make("p", "", make("b", "", spellSite(this.code.siteOf(at))),
             make("span", "note", this.functionAt(at))),
        ...findings.flatMap((finding, number) =>
                                this.findingLines[number] !== at
                                    ? []
                                    : [make("p", "flagged", make("span", "number", `${number + 1}`),
                                            this.links.toView("Overview", finding.title))]),
        stackedBar(parts, line.total),
        ...parts.map(({key, name, seconds}) => figure([swatch(key), name], seconds)),
        ...(line.device ? [figure([swatch("device"), "on the GPU"], line.device)] : []),
        figure([make("span", "faint", "its own, in no line further in")], line.own),
        ...this.callLines("Calls", calls.filter(call => !isInside(call)), call => call.to),
        ...this.callLines("Inside its kernels", calls.filter(isInside), call => call.to),
        ...this.callLines("Called from", this.code.calls.filter(call => call.to === at),
                          call => call.from));
  }
}
