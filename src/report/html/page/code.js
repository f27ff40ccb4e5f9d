// @ts-check
// Finds the lines of the user's code, by the ways in which other parts of the page name them.

/** @param {string} path */
function fileNameOf(path) { return path.slice(path.lastIndexOf("/") + 1); }

/** @param {Site} site */
function spellSite({name, file, line}) {
  return file ? `${fileNameOf(file)}${line ? `:${line}` : ""}` : name;
}

class CodeIndex {
  /** @param {Code} code @param {Tree} tree */
  constructor({files, lines, calls}, tree) {
    this.files = files;
    this.lines = lines;
    this.calls = calls;
    /** @type {Map<string, number>} Where several lines share a key, it leads to the costliest. */
    this.byKey = new Map();
    /** @param {{total: number, device: number}} one */
    const cost = one => Math.max(one.total, one.device);
    for (const at of [...lines.keys()].sort((a, b) => cost(lines[a]) - cost(lines[b]))) {
      const site = this.siteOf(at);
      this.byKey.set(`site\n${site.file}\n${site.line || site.name}`, at);
      if (site.line) this.byKey.set(`text\n${spellSite(site)}`, at);
      if (site.line || !this.byKey.has(`function\n${site.name}`))
        this.byKey.set(`function\n${site.name}`, at);
    }
    for (const {from, to, node, callee} of [...calls].sort((a, b) => cost(a) - cost(b)))
      if (to < 0)
        this.byKey.set(
            `call\n${lines[from].name}\n${node === undefined ? callee : tree.name(node)}`, from);
  }

  /** @param {number} at @returns {Site} */
  siteOf(at) {
    const {name, file, line} = this.lines[at];
    return {name, file: this.files[file]?.name ?? "", line};
  }

  /**
   * These give an index into `lines`, or -1.
   * @param {Site} [site]
   */
  find(site) {
    return (site && this.byKey.get(`site\n${site.file}\n${site.line || site.name}`)) ?? -1;
  }

  /** @param {string} text Such as "grid.cpp:35". */
  named(text) { return this.byKey.get(`text\n${text}`) ?? -1; }

  /**
   * The costliest line of a function, or the one that makes a call.
   * @param {Tree} functions
   * @param {number} node
   */
  lineOf(functions, node) {
    const name = functions.name(node);
    return this.byKey.get(`call\n${functions.name(functions.parent[node])}\n${name}`) ??
           (functions.kind(node) === "function" ? this.byKey.get(`function\n${name}`) : -1) ?? -1;
  }
}
