// The Look up section: a phrase's paraphrases, by sense.

import { go, lookupLink, lookupOf, record, state } from "./address.js";
import { get, Latest } from "./api.js";
import { attachCompletion } from "./completion.js";
import { button, byId, element, fill, quoted, refill, words } from "./dom.js";
import { entry } from "./entry.js";
import { showEvidence } from "./evidence.js";
import { composing, onSubmit } from "./ime.js";
import { nameOf, tagField } from "./language.js";
import { failure, note, waiting } from "./notices.js";
import { save } from "./saving.js";
import { server } from "./server.js";

const [input, status, answer, saved] = ["phrase", "lookup-status", "answer", "lookup-saved"].map(byId);
const latest = new Latest();
const closeCompletions = attachCompletion(input, byId("completions"), (phrase) => go(lookupOf(phrase)));

onSubmit(byId("search"), () => go(lookupOf(input.value.trim())));
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key !== "/" || isTyping || composing(event) || byId("lookup").hidden) return;
  event.preventDefault();
  input.focus();
  input.select();
});

export function showLookup() {
  closeCompletions();
  fill(saved);
  input.value = state().q;
  tagField(input);
  if (!state().q) input.focus();
  load();
}

function load() {
  const { q, more, lang } = state();
  if (!q) {
    latest.cancel();
    fill(status);
    return show(welcome());
  }
  fill(status, waiting("Looking it up…"));
  answer.setAttribute("aria-busy", true);
  latest.run(
    async (signal) => {
      const found = await get("senses", { phrase: q, lang, k: server.limits.k, min_score: more ? 0 : null }, signal);
      const count = found.senses.flatMap((one) => one.paraphrases).length;
      fill(status, element("p", { class: "unseen" }, `Paraphrases found: ${count}`));
      show(results(q, found));
    },
    (error) => {
      fill(status, failure(error, load));
      show();
    },
  );
}

function show(...content) {
  answer.removeAttribute("aria-busy");
  refill(answer, () => answer.querySelector("h2") ?? input, content);
}

function welcome() {
  const sizes = server.languages.map(({ code, phrases }) => `${phrases.toLocaleString("en")} in ${nameOf(code)}`);
  return element(
    "div",
    { class: "welcome" },
    element("p", { class: "lead" }, "Find another way to say it."),
    note(`Words and phrases to look up: ${new Intl.ListFormat("en").format(sizes)}.`),
  );
}

function results(phrase, found) {
  const { lang, senses, suggestions } = found;
  const links = suggestions.map((text) => element("li", {}, lookupLink(text, words(text, lang))));
  const miss = found.held_back ? "No likely paraphrases of " : "No paraphrases of ";
  return [
    element("h2", { tabindex: -1 }, senses.length ? "Other ways to say " : miss, quoted(phrase, lang)),
    links.length && element("div", { class: "suggestions" }, note("Did you mean"), element("ul", {}, links)),
    senses.map((one, index) => sense(phrase, lang, one, senses.length > 1 && index + 1)),
    element("div", { class: "ending" }, lessLikely(found.held_back), addition(phrase)),
  ];
}

function sense(phrase, lang, { name, paraphrases }, number) {
  const partOfSpeech = paraphrases[0].pos.filter((pos) => paraphrases.every((one) => !one.pos.length || one.pos.includes(pos)));
  const heading = element(
    "div",
    { class: "sense-name" },
    (name || number) && element("h3", {}, number && element("span", { class: "number" }, `${number} `), words(name, lang)),
    element("span", { class: "quiet" }, partOfSpeech.filter((pos) => pos !== "other").join(", ")),
  );
  const rows = paraphrases.map((item) => element("li", {}, row({ phrase, paraphrase: item.text, lang }, item)));
  return element("section", { class: "sense" }, heading.textContent && heading, element("ul", {}, rows));
}

function row(pair, item) {
  const summary = element("summary", { class: "entry", "data-key": `entry ${item.text}` }, entry(item, pair.lang));
  const panel = element("div", { class: "evidence", "aria-live": "polite" });
  const open = state().open === item.text;
  const details = element("details", { name: "paraphrase", open }, summary, panel, actions(pair, item));
  details.addEventListener("toggle", () => {
    if (details.open) showEvidence(panel, pair);
    if (details.isConnected) record({ open: answer.querySelector("details[open] .word")?.textContent });
  });
  return details;
}

function actions({ phrase, paraphrase, lang }, item) {
  const action = (label, kind, pair) => button(label, () => save(kind, pair, saved, load), { class: "link" });
  return element(
    "div",
    { class: "actions" },
    lookupLink(paraphrase, "Look up ", quoted(paraphrase, lang)),
    item.is_added
      ? action("Remove this pair", "remove", { phrase, paraphrase })
      : action("Block this pair", "block", { phrase, paraphrase }),
    action(["Never suggest ", quoted(paraphrase, lang)], "block", { phrase: paraphrase }),
  );
}

function lessLikely(heldBack) {
  const { more } = state();
  const toggle = () => {
    record({ more: more ? "" : "1" });
    load();
  };
  const label = more ? "Hide the less likely ones" : `Show ${heldBack} less likely`;
  return (more || heldBack) && button(label, toggle, { "data-key": "more" });
}

function addition(phrase) {
  const attributes = { "aria-label": "Your own paraphrase", placeholder: "Your own paraphrase", "data-key": "own" };
  const field = element("input", { required: true, autocomplete: "off", autocapitalize: "off", ...attributes });
  const form = element("form", {}, field, element("button", { "data-key": "add" }, "Add"));
  onSubmit(form, () => save("add", { phrase, paraphrase: field.value.trim() }, saved, load));
  return form;
}
