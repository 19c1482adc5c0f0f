// The Rewrite section: choosing a span of the text, and putting a substitute in its place.

import { state } from "./address.js";
import { Latest, post } from "./api.js";
import { recased } from "./capitals.js";
import { button, byId, element, fill, quoted, refill, words } from "./dom.js";
import { applyEdits, field, highlight, restoreText } from "./editor.js";
import { entry } from "./entry.js";
import { composing } from "./ime.js";
import { guess } from "./language.js";
import { failure, note } from "./notices.js";
import { server } from "./server.js";
import { readings, selectedWords, sentenceAround, textOf, wordAt } from "./spans.js";
import { findSubstitutes } from "./substitutes.js";

const MOST_READINGS = 4;
// A selection is looked up once it has stayed the same for this long.
const PAUSE_MS = 350;
const HINT = "Click a word, or select a phrase, to see what could take its place.";

const [panel, heading, status, choices] = ["substitutes", "span", "rewrite-status", "choices"].map(byId);
const latest = new Latest();
let timer;
let asked = "";

export function showRewrite() {
  restoreText();
}

/** Empties the panel, and drops whatever it was waiting for. */
function close(message = note(HINT)) {
  clearTimeout(timer);
  latest.cancel();
  asked = "";
  if (panel.contains(document.activeElement)) field.focus({ preventScroll: true });
  panel.classList.remove("open");
  fill(heading);
  fill(choices);
  fill(status, message);
}

function dismiss(message) {
  close(message);
  highlight();
}

function run(task) {
  const retry = () => {
    field.focus({ preventScroll: true });
    run(task);
  };
  latest.run(task, (error) => {
    panel.classList.add("open");
    fill(status, failure(error, retry));
  });
}

const selectionKey = () => `${field.selectionStart} ${field.selectionEnd}`;

/** `takesFocus` is for the keyboard: the first substitute then gets the focus. */
function suggest(takesFocus) {
  const text = field.value;
  const selection = { start: field.selectionStart, end: field.selectionEnd };
  const isClick = selection.start === selection.end;
  const span = isClick ? wordAt(text, selection.start) : selectedWords(text, selection);
  dismiss();
  asked = selectionKey();
  if (!span) return;
  if (span.end - span.start > server.limits.phrase) return close(note("That is too long. Select a few words."));
  run(async (signal) => {
    const spans = isClick ? await readingsOf(text, span, signal) : [span];
    await offer(spans[0], spans, takesFocus, signal);
  });
}

async function readingsOf(text, word, signal) {
  const around = sentenceAround(text, word);
  const { matches } = await post("find", { text: around.text, lang: state().lang }, signal);
  return readings(text, word, matches.map(around.fromServer)).slice(0, MOST_READINGS);
}

async function offer(span, spans, takesFocus, signal) {
  const asker = document.activeElement;
  showHeading(span, spans);
  panel.classList.add("open");
  highlight(span).scrollIntoView({ block: "nearest" });
  const show = (found) => {
    showChoices(span, found);
    if (takesFocus && document.activeElement === asker) choices.querySelector("button")?.focus();
  };
  await findSubstitutes(field.value, span, show, signal);
  if (!choices.querySelector(".entry"))
    status.prepend(note("No likely substitutes. Try a longer or a shorter phrase."));
}

function showHeading(span, spans) {
  const written = (one) => words(textOf(field.value, one), guess(textOf(field.value, one)));
  const reading = (one, index) =>
    button(written(one), () => run((signal) => offer(one, spans, false, signal)), {
      "aria-pressed": String(one === span),
      "data-key": index,
    });
  refill(
    heading,
    () => field,
    element("h2", {}, "Instead of “", written(span), "”"),
    button("Close", () => dismiss(), { class: "link" }),
    spans.length > 1 &&
      element("div", { class: "readings", role: "group", "aria-label": "What to replace" }, spans.map(reading)),
  );
}

function showChoices(span, { likely = [], unlikely = [], lang, message }) {
  const choice = (item) => {
    // A pair may mean the same elsewhere, and not in this sentence.
    const line = entry({ ...item, relation: item.relation === "same" ? "" : item.relation }, lang);
    const attributes = { class: "entry", "data-key": item.text };
    return element(
      "li",
      {},
      button(line, () => replace(span, item.text, lang), attributes),
    );
  };
  const list = element("ul", {}, likely.map(choice));
  const more = button(`Show ${unlikely.length} less likely`, () => {
    list.append(...unlikely.map(choice));
    list.children[likely.length].firstChild.focus();
    more.remove();
  });
  fill(status, message ?? element("p", { class: "unseen" }, `Substitutes found: ${likely.length}`));
  refill(choices, () => choices.querySelector("button") ?? field, list, unlikely.length && more);
}

function replace(span, paraphrase, lang) {
  const around = sentenceAround(field.value, span);
  run(async (signal) => {
    const { edits } = await post("replace", { text: around.text, ...around.toServer(span), paraphrase, lang }, signal);
    if (!edits.length) return dismiss();
    const cased = edits.map((edit) => ({ ...edit, new: recased(edit, around.text, paraphrase) }));
    applyEdits(cased.map((edit) => ({ ...around.fromServer(edit), text: edit.new })));
    const [before, after] = ["old", "new"].map((side) => quoted(cased.map((edit) => edit[side]).join(" "), lang));
    fill(status, note("Replaced ", before, " with ", after, "."));
  });
}

function moveFocus(step) {
  const buttons = [...panel.querySelectorAll(".readings button, #choices button")];
  buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length)?.focus();
}

async function copy() {
  try {
    await navigator.clipboard.writeText(field.value);
    close(note("Copied."));
  } catch {
    // Only a page on this machine, or on HTTPS, may write to the clipboard.
    field.focus();
    field.select();
    close(note("The text is selected. Press Ctrl + C to copy it."));
  }
}

field.addEventListener("edited", () => close());
field.addEventListener("click", () => composing() || suggest(false));
field.addEventListener("select", () => {
  const selected = field.selectionEnd - field.selectionStart;
  if (composing() || !selected || selected === field.value.length || selectionKey() === asked) return;
  clearTimeout(timer);
  timer = setTimeout(() => field.selectionStart < field.selectionEnd && suggest(false), PAUSE_MS);
});
byId("suggest").addEventListener("click", () => suggest(true));
byId("copy").addEventListener("click", copy);
byId("rewrite").addEventListener("keydown", (event) => {
  if (composing(event)) return;
  const isInPanel = panel.contains(event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isInPanel) suggest(true);
  else if (event.key === "Escape") dismiss();
  else if (event.key === "ArrowDown" && isInPanel) moveFocus(1);
  else if (event.key === "ArrowUp" && isInPanel) moveFocus(-1);
  else return;
  event.preventDefault();
});
