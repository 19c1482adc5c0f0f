// Languages, for `lang` attributes. They choose a screen reader's voice, and the shapes of Chinese characters.

import { server } from "./server.js";

const SAMPLE = 2000;
// The letters of the ISO 15924 codes that stand for several scripts.
const LETTERS = {
  Jpan: /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u,
  Hans: /\p{sc=Han}/u,
  Hant: /\p{sc=Han}/u,
  Kore: /\p{sc=Hangul}/u,
};

export function nameOf(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code; // A database may use a code of its own.
  }
}

function isInScriptOf(text, code) {
  try {
    const { script } = new Intl.Locale(code).maximize();
    return (LETTERS[script] ?? new RegExp(`\\p{sc=${script}}`, "u")).test(text);
  } catch {
    return false;
  }
}

/** The one of `codes` in whose script most of `text` is, or "" if there are none or several. */
export function guess(text, codes = server.languages.map(({ code }) => code)) {
  const sample = text.slice(0, SAMPLE);
  const latinWords = sample.match(/\p{sc=Latin}+/gu) ?? [];
  const otherLetters = sample.match(/[^\p{sc=Latin}\P{L}]/gu) ?? [];
  // Words are weighed against letters, since a text in another script often has some Latin names.
  const letters = (latinWords.length > otherLetters.length ? latinWords : otherLetters).join("");
  const possible = codes.filter((code) => isInScriptOf(letters, code));
  return possible.length === 1 ? possible[0] : "";
}

/** A sentence's translation is in another language of the same file. */
export function ofTranslation(text, lang) {
  const { path } = server.languages.find(({ code }) => code === lang);
  const others = server.languages.filter((one) => one.path === path && one.code !== lang);
  return guess(
    text,
    others.map(({ code }) => code),
  );
}

/** A pivot's language isn't stored, and a dictionary may have several in Latin letters. */
export function ofPivot(text, lang) {
  return /\p{sc=Latin}/u.test(text) ? "" : ofTranslation(text, lang);
}

/** Keeps a field's `lang` in step with what is typed into it. */
export function tagField(field) {
  field.lang = field.value ? guess(field.value) : "en";
}
