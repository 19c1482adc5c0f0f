// The text being rewritten: its highlight, its undo history, and its copy in the tab's storage.

import { byId, element, fill } from "./dom.js";
import { composing } from "./ime.js";
import { tagField } from "./language.js";

const STORAGE_KEY = "ppdb-text";
// Typing with no longer pause than this is undone as one step.
const PAUSE_MS = 1000;

export const field = byId("text");
const undone = [];
const done = [];
let lastTyped = -Infinity;
let current = { text: "", cursor: 0 };

export function restoreText() {
  try {
    field.value ||= sessionStorage.getItem(STORAGE_KEY) ?? "";
  } catch {
    // Storage is turned off.
  }
  changed();
}

/** A text area can't mark a part of its text, so a transparent copy behind it does. That also sets its height. */
export function highlight(span = null) {
  const text = field.value;
  const mark = span && element("mark", {}, text.slice(span.start, span.end));
  fill(byId("highlight"), span ? [text.slice(0, span.start), mark, text.slice(span.end)] : text, "\n");
  return mark;
}

/** Applies edits of {start, end, text} as one step. The cursor goes after them. */
export function applyEdits(edits) {
  const before = field.value;
  const backwards = [...edits].sort((a, b) => b.start - a.start);
  const text = backwards.reduce((all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end), before);
  const changedSpan = { start: backwards.at(-1).start, end: backwards[0].end + text.length - before.length };
  done.push({ text: before, cursor: backwards[0].end });
  undone.length = 0;
  set({ text, cursor: changedSpan.end });
  highlight(changedSpan);
}

// Setting the value from a script empties the browser's own history, so this one covers typing too.
function step(from, to) {
  if (!from.length) return;
  to.push(current);
  set(from.pop());
}

function set({ text, cursor }) {
  field.value = text;
  field.setSelectionRange(cursor, cursor);
  lastTyped = -Infinity;
  changed();
}

function changed() {
  current = { text: field.value, cursor: field.selectionEnd };
  tagField(field);
  byId("highlight").lang = field.lang;
  highlight();
  // A disabled button would drop the keyboard's focus on the last undo.
  byId("undo").setAttribute("aria-disabled", !done.length);
  byId("redo").setAttribute("aria-disabled", !undone.length);
  try {
    sessionStorage.setItem(STORAGE_KEY, field.value);
  } catch {
    // Storage is full or turned off, so the text won't survive a reload.
  }
  field.dispatchEvent(new Event("edited"));
}

field.addEventListener("compositionstart", () => (lastTyped = -Infinity));
field.addEventListener("input", (event) => {
  const isSameStep = composing(event) ? lastTyped > -Infinity : event.timeStamp - lastTyped < PAUSE_MS;
  if (!isSameStep) done.push(current);
  undone.length = 0;
  lastTyped = event.timeStamp;
  changed();
});
field.addEventListener("beforeinput", (event) => {
  if (event.inputType === "historyUndo") step(done, undone);
  else if (event.inputType === "historyRedo") step(undone, done);
  else return;
  event.preventDefault();
});
byId("rewrite").addEventListener("keydown", (event) => {
  if (composing(event) || event.altKey || !(event.ctrlKey || event.metaKey)) return;
  const key = event.key.toLowerCase();
  if (key === "z" && !event.shiftKey) step(done, undone);
  else if (key === "z" || (key === "y" && event.ctrlKey)) step(undone, done);
  else return;
  event.preventDefault();
});
byId("undo").addEventListener("click", () => step(done, undone));
byId("redo").addEventListener("click", () => step(undone, done));
