// All that is on show is named in the URL's hash, so that any view can be linked to and Back works.

const routeOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const currentRoute = () => routeOf(location.hash);

function hashOf(route) {
  const given = Object.entries(route).filter(([, value]) => value != null);
  return `#${String(new URLSearchParams(given)).replace(/%3A|%2C/g, decodeURIComponent)}`;
}

const link = (route, ...children) => el("a", { href: hashOf(route) }, children);

function go(route) {
  if (hashOf(route) === location.hash) return;
  history.pushState(null, "", hashOf(route));
  // The browser tells of no change that the page makes itself.
  dispatchEvent(new Event("hashchange"));
}

/** Changes some parameters and keeps the rest. `null` takes one out. */
const amend = (changes) => go({ ...currentRoute(), ...changes });

/** A parameter as a number, or `fallback` if it is none. */
const numberIn = (text, fallback) => (/^\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : fallback);

/** The item of a list that a parameter indexes, if any. */
const itemAt = (items, text) => items[numberIn(text, -1)];
