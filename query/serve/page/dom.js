// Making elements. A string is always added as text, so nothing in it is read as markup.

export const byId = (id) => document.getElementById(id);

/** An attribute named `on…` is a listener. An attribute or a child that is false or null is left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Fills `parent`. If the focus was inside, it goes to the new element with the same `data-key`, or to `fallback`. */
export function refill(parent, fallback, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  fill(parent, ...children);
  if (!focused) return;
  const twin = [...parent.querySelectorAll("[data-key]")].find((one) => one.dataset.key === focused.dataset.key);
  (twin ?? fallback()).focus({ preventScroll: true });
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

/** Text from the user or the database, in its own language and direction. An empty `lang` means unknown. */
export function words(text, lang = "") {
  return element("bdi", { lang }, text);
}

export function quoted(text, lang) {
  return ["“", words(text, lang), "”"];
}
