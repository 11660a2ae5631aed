// Source text as rows. A long line is cut into many rows, so a minified file is no harder than another.

const LONGEST_WHOLE_LINE = 400;
const PIECE_LENGTH = 100;

/** Where a source's lines start, and where it has code points that take two units of a string. */
const indexOfText = memoize((source) => {
  const { text } = report.sources[source];
  const starts = [text.startsWith("\ufeff") ? 1 : 0];
  for (const end = /\r\n?|\n/g; end.test(text);) starts.push(end.lastIndex);
  return { starts, pairs: Array.from(text.matchAll(/[\ud800-\udbff]/g), (match) => match.index) };
});

const codePointsBefore = ({ pairs }, offset) => offset - partitionPoint(pairs, (at) => at < offset);

function offsetOf({ source, line, column }) {
  const index = indexOfText(source);
  const point = codePointsBefore(index, index.starts[line - 1] ?? Infinity) + column - 1;
  return point + partitionPoint(index.pairs, (at, earlier) => at - earlier < point);
}

function positionAt(source, offset) {
  const index = indexOfText(source);
  const line = Math.max(
    1,
    partitionPoint(index.starts, (start) => start <= offset),
  );
  const column = codePointsBefore(index, offset) - codePointsBefore(index, index.starts[line - 1]) + 1;
  return { source, line, column };
}

/** The offsets of a line's start and end, without its line break. */
function boundsOfLine(source, line) {
  const [{ text }, { starts }] = [report.sources[source], indexOfText(source)];
  const start = starts[line - 1] ?? text.length;
  let end = starts[line] ?? text.length;
  while (end > start && "\r\n".includes(text[end - 1])) end--;
  return [start, end];
}

/** Moves an offset out of the middle of a code point. */
const wholePoint = (text, offset) => offset + ((text.charCodeAt(offset) & 0xfc00) === 0xdc00);

const hasText = (source) => report.sources[source].text !== null;

/**
 * The rows of a source, or of an extent in it. Each is `{ source, line, start, end, isPiece, places }`,
 * where `places` are those of the given ones that lie in it. With no text, only they make rows.
 */
function sourceRows(source, places, [first, last] = []) {
  const isShown = (place) => (first ? isWithin([first, last], place) : place.source === source);
  const sorted = places.filter(isShown).sort(comparePlaces);
  if (!hasText(source)) {
    return Array.from(
      groupBy(sorted, (it) => it.line),
      ([line, places]) => ({ source, line, places }),
    );
  }
  const [{ text }, rows] = [report.sources[source], []];
  const lastLine = last?.line ?? indexOfText(source).starts.length;
  for (let line = first?.line ?? 1; line <= lastLine; line++) {
    let [start, limit] = boundsOfLine(source, line);
    const isPiece = limit - start > LONGEST_WHOLE_LINE;
    if (isPiece && first)
      [start, limit] = [Math.max(start, offsetOf(first)), Math.min(limit, offsetOf(last))];
    do {
      const end = isPiece ? Math.min(limit, wholePoint(text, start + PIECE_LENGTH)) : limit;
      rows.push({ source, line, start, end, isPiece, places: [] });
      start = end;
    } while (start < limit);
  }
  for (const place of sorted) rows[rowIndexOf(rows, place)].places.push(place);
  return rows;
}

/** The row that holds a position, or else the nearest. */
function rowIndexOf(rows, position) {
  const offset = hasText(position.source) && offsetOf(position);
  const isReached = (row) =>
    row.line < position.line || (row.line === position.line && !(row.start > offset));
  return Math.max(0, partitionPoint(rows, isReached) - 1);
}

/** Enough of what most languages share to make text easier to scan. */
const KEYWORDS = new Set(
  `async await break case catch class const continue default do else export extends false finally for fun
  function if import in instanceof let new nil null of return static super switch this throw true try typeof
  var while yield`.split(/\s+/),
);
const TOKENS = /(\/\/.*|\/\*.*?\*\/)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*)|[\p{L}\w$]+|\s+|./gsu;

const tokensOf = (text) =>
  Array.from(text.matchAll(TOKENS), ([token, comment, literal]) => {
    const kind = comment ? "comment" : literal ? "literal" : KEYWORDS.has(token) && "keyword";
    return kind ? el(`span.${kind}`, token) : token;
  });

/** A row's text. `mark(place, token)` makes the element for a token where one of its places is. */
function rowText({ source, start, end, places }, mark) {
  if (!hasText(source)) return places.map((it) => [mark(it, el("i.muted", `column ${it.column}`)), " "]);
  // A row may begin inside a string, but a token is sure to begin at each place.
  const cuts = [start, ...places.map((place) => clamp(offsetOf(place), start, end)), end];
  return cuts.slice(1).map((to, index) => {
    const [first, ...rest] = tokensOf(report.sources[source].text.slice(cuts[index], to));
    return [first && index > 0 ? mark(places[index - 1], first) : first, rest];
  });
}

/** The line of a position with its column marked, or as much of it as is within `reach` of the column. */
function quotedText(position, reach = 60) {
  const { source, line } = position;
  if (!hasText(source)) return el("i.muted", "The text of this file was left out.");
  const [{ text }, offset] = [report.sources[source], offsetOf(position)];
  const [lineStart, lineEnd] = boundsOfLine(source, line);
  const first = lineStart + /^\s*/.exec(text.slice(lineStart, offset))[0].length;
  const start = Math.max(first, wholePoint(text, Math.min(offset - reach, lineEnd - 2 * reach)));
  const end = Math.min(lineEnd, wholePoint(text, start + 2 * reach));
  const tokens = rowText({ source, start, end, places: [position] }, (_, token) => el("mark", token));
  return [start > first && "…", tokens, end < lineEnd && "…"];
}

function quote(id) {
  const place = report.places[id];
  return el("div.quote", el("span.line-number", place.line), el("span", quotedText(place)));
}
