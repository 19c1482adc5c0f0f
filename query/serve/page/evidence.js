// Why a pair is listed: the translations that the two share, and their example sentences, aligned.

import { get, Latest } from "./api.js";
import { element, fill, words } from "./dom.js";
import { ofPivot, ofTranslation } from "./language.js";
import { failure, note, waiting } from "./notices.js";

const KINDS = {
  translation: "Sentences with the same translation",
  pivot: "Sentences in which the two are translated alike",
  substitution: "A sentence, with the paraphrase put in",
};
// Two sentences are set in columns, phrase above paraphrase, if the columns take at most so many Latin letters.
const WIDEST_COLUMNS = 72;
const WIDE_LETTER = /[\u2e80-\ud7af\uff00-\uff60]/g;

export function showEvidence(panel, pair) {
  fill(panel, waiting("Finding examples…"));
  new Latest().run(
    async () => fill(panel, evidence(await get("explain", pair))),
    (error) =>
      fill(
        panel,
        failure(error, () => showEvidence(panel, pair)),
      ),
  );
}

function evidence({ detail, examples, lang, is_added }) {
  const pivots = (detail?.pivots ?? []).map((text) => element("li", {}, words(text, ofPivot(text, lang))));
  return [
    is_added && note("You added this pair."),
    pivots.length && element("div", { class: "pivots" }, note("Both translate as"), element("ul", {}, pivots)),
    examples.map((one, index) => example(one, lang, one.kind !== examples[index - 1]?.kind)),
    !examples.length && note("There are no example sentences for this pair."),
  ];
}

function example(one, lang, hasCaption) {
  const rows = ["a", "b"].map((side) => thirds(one, side));
  const width = [0, 1, 2].reduce((sum, n) => sum + Math.max(...rows.map((row) => widthOf(row[n]))), 0);
  const sentences = element(
    "div",
    { class: width <= WIDEST_COLUMNS ? "sentences in-columns" : "sentences", lang, dir: "auto" },
    rows.map((row) => element("p", {}, row)),
  );
  sentences.addEventListener("pointerover", ({ target }) => light(sentences, target.dataset.pair));
  sentences.addEventListener("pointerleave", () => light(sentences, null));
  const translations = one.translations.map((text) => note(words(text, ofTranslation(text, lang))));
  return element("figure", {}, hasCaption && element("figcaption", {}, KINDS[one.kind]), sentences, translations);
}

/** A sentence as what comes before its phrase, the phrase, and what comes after. */
function thirds(one, side) {
  const [start, end] = one[`${side}_span`];
  const tokens = one[`${side}_written`].map((written, position) => {
    const pair = one.pairs.findIndex(({ [side]: [first, last] }) => first <= position && position < last);
    const text = written.trimStart();
    const isMatched = pair >= 0 && (position < start || position >= end) && /[\p{L}\p{N}]/u.test(text);
    const space = written.slice(0, written.length - text.length);
    return { space, word: isMatched ? element("span", { "data-pair": pair }, text) : text };
  });
  const run = (from, to) => tokens.slice(from, to).flatMap(({ space, word }) => [space, word]);
  const [spaceBefore, ...phrase] = run(start, end);
  return [
    element("span", {}, run(0, start), spaceBefore),
    element("mark", {}, phrase),
    element("span", {}, run(end, tokens.length)),
  ];
}

function widthOf({ textContent }) {
  return textContent.replace(WIDE_LETTER, "..").length;
}

function light(sentences, pair) {
  for (const word of sentences.querySelectorAll("[data-pair]"))
    word.classList.toggle("lit", word.dataset.pair === pair);
}
