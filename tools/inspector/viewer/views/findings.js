// The opening view: where the time went, what made the program slow, and its hottest functions.

const FUNCTIONS_AT_A_TIME = 15;
const MOST_CHIPS = 3;

function runSummary() {
  const fact = (value, label) => el("div", el("dd", value), el("dt", label));
  const facts = el(
    "dl.facts",
    fact(formatTime(report.duration), "by the clock"),
    fact(formatTime(report.time), "on the processor"),
    fact(formatCount(report.samples), "samples"),
    fact(formatCount(report.compiles.length), "compiles"),
  );
  return el("div.card.summary", facts, stateShares(report.states.map((state) => state.time)));
}

function omissionsNotice() {
  const items = report.omissions.map((text) => el("li", prose(text)));
  return items.length > 0 && el("div.notice.omissions", el("b", "Left out"), el("ul", items));
}

function findingCard(finding) {
  const { title, place, time, explanation, evidence, advice, compile } = finding;
  const stake = el(
    "div.stake",
    { title: "All the time of the code that it slows. Mending it saves a part of that." },
    el("b", shareOfRun(time)),
    stackedBar([{ name: "at stake", colour: "var(--hot)", value: time }], report.time, formatTime),
    el("span.muted", formatTime(time)),
  );
  const fact = (it) => el("li", prose(it.text), " ", placeLink(it.place));
  const toCompile = compile !== null && link(compileRoute(compile, place), "See it in the compiled code →");
  const body = el(
    "div.finding-body",
    el("h3", link(findingRoute(finding), prose(title))),
    el("div.where", causeTag(finding), placeLink(place), toCompile),
    quote(place),
    el("p", prose(explanation)),
    evidence.length > 0 && el("ul.evidence", evidence.map(fact)),
    el("p.advice", el("b", "What to change"), " ", prose(advice)),
  );
  return el("article.card.finding", { tabindex: -1 }, stake, body);
}

function noFindings() {
  const words = report.samples
    ? "No hot code kept bailing out, stayed in a low tier, or met too many shapes or callees. The table " +
      "below shows where the time went."
    : "The program ended before the first sample. Let it run for longer to see where its time goes.";
  return el("div.card.empty", el("h3", "Nothing stands out"), el("p", words));
}

function functionRow(fn, most) {
  const compiles = compilesOf(fn);
  const others = compiles.length - MOST_CHIPS;
  return el(
    "tr",
    el("td.name", functionLink(fn)),
    el("td.name", fn.extent ? placeLink(fn.extent[0]) : el("span.muted", "built-in")),
    el("td.number", el("b", shareOfRun(sum(fn.ownTime)))),
    el("td.bar", stackedBar(stateParts(fn.ownTime), most, formatTime)),
    el("td.number", formatTime(sum(fn.ownTime))),
    el("td.number", formatTime(fn.totalTime)),
    el(
      "td",
      compiles.slice(0, MOST_CHIPS).map((compile) => compileChip(compile)),
      others > 0 && link(placeRoute(fn.extent[0]), `+${others}`),
    ),
  );
}

function hottestFunctions() {
  const waiting = rankedFunctions().filter((fn) => fn.totalTime > 0);
  if (waiting.length === 0) return null;
  const most = sum(waiting[0].ownTime);
  const list = table(["Function", "Where", "#Share", "By state", "#Own", "#Total", "Compiles"], []);
  const more = button("Show more", showMore, { class: "more" });
  function showMore() {
    append(
      list.tBodies[0],
      waiting.splice(0, FUNCTIONS_AT_A_TIME).map((fn) => functionRow(fn, most)),
    );
    more.hidden = waiting.length === 0;
  }
  showMore();
  const note = "Own time is spent in the function itself. Total time includes what it calls.";
  return section("Hottest functions", note, el("div.card.functions", list, more));
}

function openFindings() {
  const cards = report.findings.map(findingCard);
  const note = cards.length > 0 && "Ranked by the share of the run's time that is at stake.";
  const findings = section("Findings", note, cards.length > 0 ? cards : noFindings());
  let chosen;
  const step = (by) =>
    go({ view: "findings", finding: clamp(cards.indexOf(chosen) + by, 0, cards.length - 1) });
  return {
    element: el("div.page", runSummary(), omissionsNotice(), findings, hottestFunctions()),
    keys: [stepKeys("finding", step)],
    update(route) {
      chosen = itemAt(cards, route.finding);
      for (const card of cards) card.classList.toggle("chosen", card === chosen);
      chosen?.focus();
    },
  };
}
