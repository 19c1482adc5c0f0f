// Asking the server what may replace a span: by the model if there is one, and else from the plain list.

import { state } from "./address.js";
import { get, post, RequestError } from "./api.js";
import { note, sentence, waiting } from "./notices.js";
import { server } from "./server.js";
import { sentenceAround, textOf } from "./spans.js";

const MOST = 20;
const PLAIN = "This is the plain list, not fitted to your sentence.";
const LOADING = "Loading the language model, which can take a minute. Until then, this is the plain list.";
// Each language has its own model, which loads at its first request.
const loaded = new Set();

/** Calls `show` with {likely, unlikely, lang, message}, first while it waits and then with the answer. */
export async function findSubstitutes(text, span, show, signal) {
  const phrase = textOf(text, span).replace(/\s+/g, " ");
  show({ message: waiting("Looking it up…") });
  const plain = await plainList(phrase, signal);
  if (!server.features.models) {
    return show({ ...plain, message: note(`${PLAIN} For that, ${server.features.install}.`) });
  }
  if (loaded.has(plain.lang)) show({ message: waiting("Reading your sentence…") });
  else show({ ...plain, message: waiting(LOADING) });
  try {
    show(await fittedList(text, span, plain.lang, signal));
    loaded.add(plain.lang);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    show({ ...plain, message: note(`${PLAIN} ${sentence(error.message)} ${sentence(error.remedy)}`) });
  }
}

async function plainList(phrase, signal) {
  const fields = { phrase, lang: state().lang, k: MOST };
  const { lang, paraphrases: likely, held_back: heldBack } = await get("details", fields, signal);
  const all = heldBack ? (await get("details", { ...fields, min_score: 0 }, signal)).paraphrases : likely;
  return { lang, likely, unlikely: all.filter((one) => !likely.some(({ text }) => text === one.text)) };
}

async function fittedList(text, span, lang, signal) {
  const around = sentenceAround(text, span);
  const fields = { phrase: textOf(text, span), context: around.text, at: around.toServer(span).start, lang, k: MOST };
  const { paraphrases } = await post("context", fields, signal);
  const fits = (one) => one.verdict === "supported" || one.is_added;
  return { lang, likely: paraphrases.filter(fits), unlikely: paraphrases.filter((one) => !fits(one)) };
}
