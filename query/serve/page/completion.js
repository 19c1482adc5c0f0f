// The list of completions under the search field, as an ARIA combobox.

import { state } from "./address.js";
import { get, Latest } from "./api.js";
import { element, fill, words } from "./dom.js";
import { composing } from "./ime.js";

const SHOWN = 8;
const PAUSE_MS = 80;

/** Calls `choose` with the completion that is picked. Returns a function that closes the list. */
export function attachCompletion(input, list, choose) {
  const latest = new Latest();
  let timer;
  let active = -1;

  function show(completions) {
    fill(list, completions.map(option));
    list.hidden = !completions.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function option({ text, lang }, index) {
    return element("li", { id: `completion-${index}`, role: "option", onclick: () => choose(text) }, words(text, lang));
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", n === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function cancel() {
    clearTimeout(timer);
    latest.cancel();
  }

  function close() {
    cancel();
    show([]);
  }

  function request() {
    if (!input.value.trim()) return close();
    const fields = { prefix: input.value.trimStart(), lang: state().lang, k: SHOWN };
    // A failure only closes the list: the lookup that follows will report it.
    latest.run(async (signal) => show((await get("complete", fields, signal)).completions), close);
  }

  function requestSoon() {
    cancel();
    activate(-1);
    if (!composing()) timer = setTimeout(request, PAUSE_MS);
  }

  function move(step) {
    if (list.hidden) return request();
    // The field itself, as -1, is one stop on the round.
    const stops = list.children.length + 1;
    activate(((active + 1 + step + stops) % stops) - 1);
  }

  input.addEventListener("input", requestSoon);
  input.addEventListener("compositionstart", close);
  input.addEventListener("compositionend", requestSoon);
  input.addEventListener("blur", close);
  // The field keeps the focus, or the list would close before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (composing(event)) return;
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) choose(list.children[active].textContent);
    else return;
    event.preventDefault();
  });
  return close;
}
