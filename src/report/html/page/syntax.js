// @ts-check
// Tints the comments, strings and keywords of source text in the C family.

const KEYWORDS = new Set(
    ("auto bool break case catch char class const constexpr continue default delete do double " +
     "else enum false float for if inline int long namespace new nullptr operator private public " +
     "return sizeof static struct switch template this throw true try typedef typename unsigned " +
     "using void while")
        .split(" "));
const TOKEN = /\/\/.*|\/\*.*?(?:\*\/|$)|"(?:\\.|[^"\\])*"?|'\\?.'|^\s*#\s*\w+|\w+/g;
const LONGEST_LINE = 1000;

/** @param {string} token */
function sortOfToken(token) {
  if (token[0] === "/") return "comment";
  if (token[0] === '"' || token[0] === "'") return "string";
  return KEYWORDS.has(token) || token.includes("#") ? "keyword" : "";
}

/**
 * @param {string} line
 * @param {boolean} isInComment At its start.
 * @returns {{pieces: [string, string][], isInComment: boolean}} Each piece is a text and its sort.
 */
function tokensOf(line, isInComment) {
  const opener = isInComment ? "/*" : "", text = opener + line.slice(0, LONGEST_LINE);
  /** @type {[string, string][]} */
  const pieces = [];
  let done = opener.length, last = "";
  for (const {0: token, index = 0} of text.matchAll(TOKEN)) {
    const sort = sortOfToken(last = token), start = Math.max(index, done);
    if (!sort) continue;
    pieces.push([text.slice(done, start), ""],
                [text.slice(start, done = index + token.length), sort]);
  }
  pieces.push([text.slice(done), ""]);
  return {pieces, isInComment: last.startsWith("/*") && !last.slice(2).endsWith("*/")};
}

class SourceText {
  /** @param {SourceFile} file */
  constructor({name, text = []}) {
    this.lines = text;
    this.isTinted = !/\.(f\d*|for|py)$/i.test(name);
    let isInComment = false;
    this.startsInComment = text.map(line => {
      const atStart = isInComment;
      if (line.includes("*")) isInComment = tokensOf(line, isInComment).isInComment;
      return atStart;
    });
  }

  /** @param {number} number From 1. @param {string} query @returns {Content[]} */
  shown(number, query) {
    const line = this.lines[number - 1];
    if (query || !this.isTinted) return highlighted(line.slice(0, LONGEST_LINE), query);
    return tokensOf(line, this.startsInComment[number - 1])
        .pieces.map(([text, sort]) => sort ? make("span", sort, text) : text);
  }
}
