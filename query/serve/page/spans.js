// Spans of a text, as {start, end}. Here they count UTF-16 units, as JavaScript does; the server counts code points.

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const SENTENCES = new Intl.Segmenter(undefined, { granularity: "sentence" });
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORDS_AND_WHAT_IS_BETWEEN = /[\p{L}\p{N}](.*[\p{L}\p{N}\p{M}])?/su;
const POSSESSIVE = /['’]s$/;
// With the longest phrase, this many units on each side stay under the server's limit for a sentence.
const MOST_CONTEXT = 300;

export const textOf = (text, { start, end }) => text.slice(start, end);

function spanOf({ index, segment }) {
  return { start: index, end: index + segment.length };
}

/** The word that the cursor is in or beside, without a possessive ending, or null. */
export function wordAt(text, cursor) {
  const segments = WORDS.segment(text);
  const word = [cursor, cursor - 1].map((offset) => segments.containing(offset)).find((one) => one?.isWordLike);
  return word ? spanOf({ index: word.index, segment: word.segment.replace(POSSESSIVE, "") }) : null;
}

/** A selection without its outer spaces and punctuation, and with any half word completed. Null if it has no word. */
export function selectedWords(text, selection) {
  const found = WORDS_AND_WHAT_IS_BETWEEN.exec(textOf(text, selection));
  if (!found) return null;
  const [start, end] = [selection.start + found.index, selection.start + found.index + found[0].length];
  if (UNSPACED.test(found[0])) return { start, end };
  return { start: wordAt(text, start)?.start ?? start, end: Math.max(wordAt(text, end - 1)?.end ?? end, end) };
}

/** The sentence around a span, with conversions between the text's offsets and the server's within the sentence. */
export function sentenceAround(text, span) {
  // A line break may be only where a pasted text was wrapped, so it takes a blank line to end a sentence.
  const segments = SENTENCES.segment(text.replace(/(?<!\n)\n(?!\n)/g, " "));
  const start = Math.max(segments.containing(span.start).index, span.start - MOST_CONTEXT);
  const end = Math.min(spanOf(segments.containing(span.end - 1)).end, span.end + MOST_CONTEXT);
  const sentence = text.slice(start, end).trimEnd();
  const toPoints = (offset) => [...text.slice(start, offset)].length;
  const toUnits = (points) => start + [...sentence].slice(0, points).join("").length;
  return {
    text: sentence,
    toServer: (one) => ({ start: toPoints(one.start), end: toPoints(one.end) }),
    fromServer: (one) => ({ start: toUnits(one.start), end: toUnits(one.end) }),
  };
}

/** What a click on `word` may mean, likeliest first, given the spans that the database knows. */
export function readings(text, word, known) {
  const segments = WORDS.segment(text);
  const isEdge = (offset) => offset === text.length || segments.containing(offset).index === offset;
  const length = ({ start, end }) => end - start;
  const covering = known.filter(({ start, end }) => start <= word.start && word.end <= end);
  const whole = covering.filter(({ start, end }) => isEdge(start) && isEdge(end)).sort((a, b) => length(b) - length(a));
  if (!UNSPACED.test(textOf(text, word))) return [word, ...whole.filter((one) => length(one) > length(word)).reverse()];
  // The browser cuts an ending off its verb, so the longest known phrase is the likeliest, if it starts no earlier.
  const ordered = [
    ...whole.filter(({ start }) => start === word.start),
    ...whole.filter(({ start }) => start < word.start),
  ];
  return ordered.length ? ordered : [word];
}
