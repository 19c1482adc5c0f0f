// Languages, for `lang` attributes. They choose a screen reader's voice, and the shapes of Chinese characters.

import { server } from "./server.js";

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

/** The one of `codes` in whose script `text` is, or "" if there are none or several. Latin letters count last. */
export function guess(text, codes = server.languages.map(({ code }) => code)) {
  const withoutLatin = text.replace(/\p{sc=Latin}/gu, "");
  const [others, all] = [withoutLatin, text].map((part) => codes.filter((code) => isInScriptOf(part, code)));
  const possible = others.length ? others : all;
  return possible.length === 1 ? possible[0] : "";
}

/** A sentence's translation is in another language of the same file. */
export function ofTranslation(text, lang) {
  const { path } = server.languages.find(({ code }) => code === lang);
  const others = server.languages.filter((one) => one.path === path && one.code !== lang);
  return guess(text, others.map(({ code }) => code));
}

/** A pivot's language isn't stored, and a dictionary may have several in Latin letters. */
export function ofPivot(text, lang) {
  return /\p{sc=Latin}/u.test(text) ? "" : ofTranslation(text, lang);
}

/** Keeps a field's `lang` in step with what is typed into it. */
export function tagField(field) {
  field.lang = field.value ? guess(field.value) : "en";
}
