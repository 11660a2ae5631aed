// The bar at the top, and the choice of view.
//
// A view's `open(route)` gives `{ element, update?, keys?, search? }`. It stays open, and is only told to
// `update(route)`, while the route's `subject` is the same. If it has a `load(route)`, then `open` also
// gets what that has promised.

const VIEWS = [
  { name: "findings", title: "Findings", open: openFindings },
  { name: "timeline", title: "Timeline", open: openTimeline },
  {
    name: "compile",
    title: "Compiles",
    open: openCompile,
    subject: (route) => compileIn(route)?.id,
    load: (route) => unpackDetail(compileIn(route)),
  },
  { name: "memory", title: "Memory", open: openMemory },
  { name: "source", title: "Source", open: openSource, subject: (route) => positionIn(route)?.source },
];
const THEME_KEY = "patas-inspector-theme";

const stage = document.getElementById("view");
const tabs = VIEWS.map(({ name, title }) => link({ view: name }, title));
const scrollPositions = new Map();
let shown = { keys: [] };

async function showRoute() {
  const [route, hash] = [currentRoute(), location.hash];
  const view = VIEWS.find(({ name }) => name === route.view) ?? VIEWS[0];
  const identity = `${view.name} ${view.subject?.(route)}`;
  if (identity !== shown.identity) {
    stage.ariaBusy = true;
    const loaded = await view.load?.(route);
    // A later call has taken over.
    if (hash !== location.hash) return;
    scrollPositions.set(shown.identity, stage.scrollTop);
    shown = { identity, keys: [], ...view.open(route, loaded) };
    stage.replaceChildren(shown.element);
    stage.scrollTop = scrollPositions.get(identity) ?? 0;
    tabs.forEach((tab, index) => tab.setAttribute("aria-current", VIEWS[index] === view && "page"));
    document.title = `${view.title} · ${report.title} · Patas`;
  }
  // A tab leads back to where its view was left.
  tabs[VIEWS.indexOf(view)].href = hashOf({ ...route, view: view.name });
  shown.update?.(route);
  stage.ariaBusy = false;
}

/** A browser may refuse storage to a local file. The choice then lasts as long as the page. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** Going back to the system's theme follows the system again. */
function toggleTheme() {
  const { dataset } = document.documentElement;
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "" : other;
  withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
}

const showHelp = () => showKeys({ "In this view": shown.keys, Everywhere: GLOBAL_KEYS });

const GLOBAL_KEYS = [
  {
    does: VIEWS.map((view) => view.title).join(", "),
    actions: Object.fromEntries(tabs.map((tab, index) => [index + 1, () => go(routeOf(tab.hash))])),
  },
  { does: "Search", actions: { "/": () => showSearch(shown) } },
  { does: "Light or dark", actions: { t: toggleTheme } },
  { does: "Show the keys", actions: { "?": showHelp } },
];

document.documentElement.dataset.theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
fill(
  document.getElementById("bar"),
  el("span.brand", "Patas"),
  el("nav", tabs),
  el("h1", { title: report.title }, report.title, " ", el("span.muted", report.language)),
  button(["Search", el("kbd", "/")], () => showSearch(shown), { class: "search" }),
  signButton("◐", "Light or dark", toggleTheme),
  signButton("?", "Show the keys", showHelp),
);
addEventListener("hashchange", showRoute);
addEventListener("keydown", (event) => handleKey(event, [...shown.keys, ...GLOBAL_KEYS]));
showRoute();
