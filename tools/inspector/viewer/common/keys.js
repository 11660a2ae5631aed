// The keyboard. A binding is `{ does, actions }`, with an action for each key, and `?` lists those in force.

const stepKeys = (what, step) => ({
  does: `Next or previous ${what}`,
  actions: { j: () => step(1), k: () => step(-1) },
});

const zoomKeys = (zoomIn, zoomOut, showAll) => ({
  does: "Show all, zoom in, zoom out",
  actions: { 0: showAll, "+": zoomIn, "-": zoomOut },
});

function handleKey(event, bindings) {
  const isTyping = event.target.closest?.("input, select, dialog[open]");
  // Many keyboards need AltGr for brackets, and some systems report it as Control with Alt.
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isTyping || isShortcut) return;
  const binding = bindings.find(({ actions }) => Object.hasOwn(actions, event.key));
  if (!binding) return;
  event.preventDefault();
  binding.actions[event.key]();
}

function showKeys(groups) {
  const entry = ({ does, actions }) => [
    el(
      "dt",
      Object.keys(actions).map((key) => el("kbd", key === "Escape" ? "Esc" : key)),
    ),
    el("dd", does),
  ];
  const group = ([title, bindings]) =>
    bindings.length > 0 && section(title, null, el("dl", bindings.map(entry)));
  showDialog("Keys", el("div.keys", Object.entries(groups).map(group)));
}
