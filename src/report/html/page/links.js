// @ts-check
// The ways from one view of a profile to the evidence in another.

class Links {
  /** @param {CodeIndex} code @param {() => Shell} shell @param {Tab[]} tabs */
  constructor(code, shell, tabs) {
    this.code = code;
    this.shell = shell;
    this.tabs = tabs;
    /** @type {Reveal} */
    this.node = node => shell().go("Call tree", node);
    /** @param {number} line */
    this.line = line => line < 0 || shell().go("Source", line);
  }

  /** @param {string} title */
  has(title) { return this.tabs.some(tab => tab.title === title); }

  /** @param {string} title @param {string} label */
  toView(title, label = title) { return button("link", label, () => this.shell().go(title)); }

  /** @param {number} line @returns {Content} */
  toLine(line, label = spellSite(this.code.siteOf(line))) {
    return button("link", label, () => this.line(line));
  }

  /** @param {Site} site @returns {Content} */
  toSite(site) {
    const line = this.code.find(site);
    return line >= 0 && this.has("Source") ? this.toLine(line, spellSite(site)) : spellSite(site);
  }

  /**
   * "In f at grid.cpp:35. "
   * @param {Site} [site]
   */
  sentence(site) {
    return site ? ["In ", site.file ? `${site.name} at ` : "", this.toSite(site), ". "] : [];
  }

  /**
   * The pieces of a text of the reports, each with the line that it names, or -1.
   * @param {string} text
   */
  linesIn(text) {
    return text.split(/([^\s():,']{1,255}:\d+)/)
        .map(piece => ({piece, line: this.code.named(piece)}));
  }

  /** @param {string} text @returns {Content[]} */
  within(text, query = "") {
    if (!this.has("Source")) return highlighted(text, query);
    return this.linesIn(text).flatMap(({piece, line}) => line < 0 ? highlighted(piece, query)
                                                                  : [this.toLine(line, piece)]);
  }
}
