// The page's state, which lives in its address, so that reloading, going back and bookmarks all work.

import { element } from "./dom.js";

// `q` is the phrase, `open` the paraphrase whose examples are shown, and `more` is set for the less likely ones.
const NAMES = ["view", "q", "more", "open", "lang"];

export function state() {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(NAMES.map((name) => [name, query.get(name) ?? ""]));
}

export function addressWith(changes) {
  const query = new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value));
  return `${location.pathname}?${query}`.replace(/\?$/, "");
}

/** Goes to a new state, which Back returns from. */
export function go(changes) {
  if (addressWith(changes) !== addressWith({})) history.pushState(null, "", addressWith(changes));
  dispatchEvent(new Event("popstate"));
}

/** Records what is already on the screen. */
export function record(changes) {
  history.replaceState(null, "", addressWith(changes));
}

/** A listener for a link. A click with a modifier is left to the browser, which opens a tab. */
export function following(changes) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(changes);
  };
}

export function lookupOf(phrase) {
  return { view: "", q: phrase, more: "", open: "" };
}

export function lookupLink(phrase, ...label) {
  return element("a", { href: addressWith(lookupOf(phrase)), onclick: following(lookupOf(phrase)) }, label);
}
