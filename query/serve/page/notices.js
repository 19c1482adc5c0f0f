// Messages about the state of a request.

import { button, element } from "./dom.js";

export function note(...text) {
  return element("p", { class: "quiet" }, text);
}

/** It fades in after a moment, so that a quick answer doesn't flash it. */
export function waiting(text) {
  return element("p", { class: "quiet waiting" }, text);
}

export function notice(...text) {
  return element("p", { class: "notice" }, text);
}

export function failure(error, retry = null) {
  const text = `${sentence(error.message)} ${sentence(error.remedy)} `;
  return element(
    "p",
    { class: "notice error", role: "alert" },
    text,
    retry && button("Try again", retry, { class: "link" }),
  );
}

/** The server words its errors for a terminal, with no capital and no full stop. A file's name keeps its case. */
export function sentence(text) {
  return text && `${text.replace(/^[a-z](?=[a-z’']*\s)/, (letter) => letter.toUpperCase()).replace(/\.$/, "")}.`;
}

export function command(text) {
  return element("code", {}, text);
}
