// Adding, blocking and removing a pair, and saying what came of it.

import { post, RequestError } from "./api.js";
import { button, element, fill, quoted } from "./dom.js";
import { guess } from "./language.js";
import { command, failure, notice, waiting } from "./notices.js";
import { server } from "./server.js";

const DONE = { add: "Added", block: "Blocked", remove: "Removed" };
const FLAGS = { add: "--add added.tsv", block: "--block blocked.tsv" };

/** `kind` is add, block or remove. The outcome is written in `status`, and `changed` is called if it was saved. */
export async function save(kind, pair, status, changed) {
  const close = button("Close", () => fill(status), { class: "link" });
  const say = (message) => fill(status, message, close);
  if (kind !== "remove" && !server.features[kind]) return say(howToSave(kind));
  fill(status, waiting("Saving…"));
  try {
    await post(`corrections/${kind}`, pair);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return say(failure(error));
  }
  const undo = kind !== "remove" && button("Undo", () => save("remove", pair, status, changed), { class: "link" });
  say(element("p", {}, `${DONE[kind]} `, described(pair), ". ", undo));
  changed();
}

function described({ phrase, paraphrase }) {
  const [first, second] = [phrase, paraphrase].map((text) => text && quoted(text, guess(text)));
  return second ? [second, " for ", first] : first;
}

export function howToSave(kind) {
  const both = !server.features.add && !server.features.block;
  const flags = both ? [command(FLAGS.add), " ", command(FLAGS.block)] : command(FLAGS[kind]);
  const what = both ? "your pairs" : `${DONE[kind].toLowerCase()} pairs`;
  return notice(`There is no file to save ${what} in. Start `, command("ppdb serve"), " again with ", flags);
}
