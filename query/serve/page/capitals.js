// The server gives a substitute a first capital if the phrase has one. That is wrong for a phrase wholly in capitals.

const inCapitals = (text) => /\p{Lu}.*\p{Lu}/su.test(text) && !/\p{Ll}/u.test(text);

/** The new text of one of the server's edits of `sentence`, which put `paraphrase` in. */
export function recased(edit, sentence, paraphrase) {
  if (inCapitals(sentence)) return edit.new.toUpperCase();
  const isFirstWord = !/\p{L}/u.test([...sentence].slice(0, edit.start).join(""));
  // An abbreviation's capitals say nothing about its substitute's.
  return inCapitals(edit.old) && !isFirstWord ? paraphrase : edit.new;
}
