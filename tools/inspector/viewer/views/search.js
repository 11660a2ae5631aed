// Search over the open compile's instructions, functions, findings and source text.

const MOST_TEXT_MATCHES = 1000;

/** `words()` and `aside()` are called only for the results that come into sight. */
const searchResult = (kind, route, words, aside) => ({
  route,
  draw: () => [el("span.kind", kind), el("span.words", words()), el("span.muted", aside())],
});

function searchFunctions(pattern) {
  const result = (fn) => {
    const aside = () => `${fileAndLine(extentOf(fn)[0])} · ${shareOfRun(sum(fn.ownTime))}`;
    return searchResult("function", placeRoute(fn.extent[0]), () => el("code", fn.name), aside);
  };
  return rankedFunctions()
    .filter((fn) => fn.extent && pattern.test(fn.name))
    .map(result);
}

function searchFindings(pattern) {
  const matches = (it) =>
    [it.title, it.explanation, ...it.evidence.map((fact) => fact.text)].some((text) =>
      pattern.test(partsOfProse(text).join("")),
    );
  const result = (it) =>
    searchResult(
      "finding",
      findingRoute(it),
      () => prose(it.title),
      () => shareOfRun(it.time),
    );
  return report.findings.filter(matches).map(result);
}

function searchText(query) {
  const results = [];
  for (const { id, text } of report.sources) {
    for (const { index } of text?.matchAll(patternFor(query, "g")) ?? []) {
      const position = positionAt(id, index);
      const isLast = results.length + 1 === MOST_TEXT_MATCHES;
      const aside = () => fileAndLine(position) + (isLast ? " · the search stopped here" : "");
      results.push(
        searchResult("source", positionRoute(position), () => el("code", quotedText(position, 30)), aside),
      );
      if (isLast) return results;
    }
  }
  return results;
}

function showSearch(view) {
  const label = `Search ${view.search ? "instructions, " : ""}functions, findings and source`;
  showChooser(label, (query) => {
    const pattern = patternFor(query);
    const named = [...searchFunctions(pattern), ...searchFindings(pattern)];
    return query ? [...(view.search?.(pattern) ?? []), ...named, ...searchText(query)] : named;
  });
}
