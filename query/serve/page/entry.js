// A paraphrase as one line: its words, its labels and its score.

import { element, words } from "./dom.js";

const RELATIONS = { same: "same meaning" };

export function entry(item, lang) {
  const labels = [
    item.is_added ? "added by you" : (RELATIONS[item.relation] ?? item.relation),
    ...(item.register ?? []),
    item.is_lemma && "base form",
    item.is_proposed && "from the model",
  ];
  return [
    element("span", { class: "word" }, words(item.text, lang)),
    " ",
    element("span", { class: "labels" }, labels.filter(Boolean).join(" · ")),
    " ",
    score(item.score),
  ];
}

function score(value) {
  const points = Math.round(100 * value);
  const bar = element("span", { class: "bar" });
  bar.style.setProperty("--filled", `${points}%`);
  const label = element("span", { class: "unseen" }, "score ");
  return element("span", { class: "score", title: `Score: ${points} of 100` }, bar, label, String(points));
}
