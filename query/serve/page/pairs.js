// The Your pairs section: what has been added and blocked.

import { get, Latest } from "./api.js";
import { button, byId, element, fill, refill, words } from "./dom.js";
import { onSubmit } from "./ime.js";
import { guess } from "./language.js";
import { command, failure, note, waiting } from "./notices.js";
import { howToSave, save } from "./saving.js";
import { server } from "./server.js";

const SHOWN_AT_FIRST = 100;
const SECTIONS = { add: byId("added"), block: byId("blocked") };
const [status, saved] = ["pairs-status", "pairs-saved"].map(byId);
const latest = new Latest();
let shown = SHOWN_AT_FIRST;

for (const [kind, section] of Object.entries(SECTIONS)) {
  const form = section.querySelector("form");
  const { phrase, paraphrase } = form.elements;
  onSubmit(form, () =>
    save(kind, { phrase: phrase.value.trim(), paraphrase: paraphrase.value.trim() }, saved, () => {
      form.reset();
      phrase.focus();
      load();
    }),
  );
}

export function showPairs() {
  const missing = Object.keys(SECTIONS).filter((kind) => !server.features[kind]);
  for (const [kind, section] of Object.entries(SECTIONS)) section.hidden = missing.includes(kind);
  fill(byId("no-file"), missing.length && howToSave(missing[0]));
  fill(saved);
  load();
}

function load() {
  fill(status, waiting("Reading your pairs…"));
  latest.run(
    async (signal) => {
      const found = await get("corrections", {}, signal);
      fill(status);
      showList(SECTIONS.add, found.added, found.add_file, "You haven’t added any pairs yet.");
      showList(SECTIONS.block, found.blocked, found.block_file, "You haven’t blocked anything yet.");
      const advice = "These apply on this page at once. To put them into the database, for every program, run:";
      const isNeeded = found.command && found.added.length + found.blocked.length;
      fill(byId("amend"), isNeeded && [note(advice), command(found.command)]);
    },
    (error) => fill(status, failure(error, load)),
  );
}

function showList(section, directed, file, emptyText) {
  const pairs = merged(directed).reverse();
  const showAll = () => {
    shown = Infinity;
    load();
  };
  refill(
    section.querySelector(".saved"),
    () => section.querySelector("input"),
    pairs.length ? element("ul", {}, pairs.slice(0, shown).map(row)) : note(emptyText),
    pairs.length > shown && button(`Show all ${pairs.length.toLocaleString("en")}`, showAll),
    pairs.length && note("Saved in ", command(file)),
  );
}

/** A pair that is saved in both directions is listed once. */
function merged(directed) {
  const pairs = new Map();
  for (const { phrase, paraphrase } of directed) {
    const reverse = pairs.get(JSON.stringify([paraphrase, phrase]));
    if (reverse) reverse.isMutual = true;
    else pairs.set(JSON.stringify([phrase, paraphrase]), { phrase, paraphrase });
  }
  return [...pairs.values()];
}

function row({ phrase, paraphrase, isMutual }) {
  const rest = paraphrase
    ? [element("span", { class: "arrow" }, isMutual ? " ↔ " : " → "), words(paraphrase, guess(paraphrase))]
    : [" ", element("span", { class: "labels" }, "everywhere")];
  const text = element("span", { class: "word" }, words(phrase, guess(phrase)), rest);
  const remove = () => save("remove", { phrase, paraphrase }, saved, load);
  return element(
    "li",
    {},
    text,
    button("Remove", remove, { class: "link", "aria-label": `Remove ${text.textContent}` }),
  );
}
