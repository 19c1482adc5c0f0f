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

// A sense shows so many paraphrases at first, so that the other senses are in view.
const SHOWN_OF_A_SENSE = 5;

const [input, status, answer, saved] = ["phrase", "lookup-status", "answer", "lookup-saved"].map(byId);
const latest = new Latest();
const unfolded = new Set();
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
  unfolded.clear();
  input.value = state().q;
  tagField(input);
  if (!state().q && document.activeElement !== byId("language")) input.focus();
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
  answer.querySelector("input:focus")?.scrollIntoView({ block: "nearest" });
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
  const groups = grouped(senses, lang);
  const links = suggestions.map((text) => element("li", {}, lookupLink(text, words(text, lang))));
  const miss = found.held_back ? "No likely paraphrases of " : "No paraphrases of ";
  return [
    element("h2", { tabindex: -1 }, senses.length ? "Other ways to say " : miss, quoted(phrase, lang)),
    links.length && element("div", { class: "suggestions" }, note("Did you mean"), element("ul", {}, links)),
    groups.map((one) => group(one, { phrase, lang }, groups.length > 1)),
    element("div", { class: "ending" }, lessLikely(found.held_back), addition(phrase)),
  ];
}

/** The user's own pairs have no sense, so they are a group of their own, before the senses. */
function grouped(senses, lang) {
  const added = senses.flatMap((one) => one.paraphrases).filter((item) => item.is_added);
  const listed = senses
    .map(({ name, paraphrases }) => ({ name, paraphrases: paraphrases.filter((item) => !item.is_added) }))
    .filter(({ paraphrases }) => paraphrases.length);
  const groups = listed.map(({ name, paraphrases }, index) => {
    const number = listed.length > 1 && element("span", { class: "number" }, `${index + 1} `);
    return { title: (number || name) && [number, words(name, lang)], paraphrases };
  });
  return added.length ? [{ title: "Yours", paraphrases: added }, ...groups] : groups;
}

function group({ title, paraphrases }, query, mayFold) {
  const heading = element(
    "div",
    { class: "sense-name" },
    title && element("h3", {}, title),
    element("span", { class: "quiet" }, partOfSpeech(paraphrases)),
  );
  const key = title && heading.firstChild.textContent;
  const rows = paraphrases.map((item) => element("li", {}, row({ ...query, paraphrase: item.text }, item)));
  const folded = rows.slice(SHOWN_OF_A_SENSE);
  const holdsOpenRow = folded.some((one) => one.firstChild.open);
  const isWhole = !mayFold || state().more || unfolded.has(key) || holdsOpenRow || folded.length < 2;
  const unfold = ({ currentTarget }) => {
    unfolded.add(key);
    currentTarget.parentElement.replaceWith(...folded);
    folded[0].querySelector("summary").focus();
  };
  const rest = isWhole ? folded : element("li", {}, button(`${folded.length} more`, unfold, { class: "link unfold" }));
  const list = element("ul", {}, rows.slice(0, SHOWN_OF_A_SENSE), rest);
  return element("section", { class: "sense" }, (title || mayFold) && heading, list);
}

/** The one that most of a sense's paraphrases can have, or "". */
function partOfSpeech(paraphrases) {
  const named = paraphrases.flatMap((one) => one.pos).filter((pos) => pos !== "other");
  const count = (pos) => named.filter((one) => one === pos).length;
  const [first, second] = [...new Set(named)].sort((a, b) => count(b) - count(a));
  return count(first) > count(second) ? first : "";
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
