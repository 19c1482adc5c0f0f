// Starts the page, and shows the section that its address names.

import { addressWith, following, go, state } from "./address.js";
import { Latest } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { nameOf, tagField } from "./language.js";
import { showLookup } from "./lookup.js";
import { failure, waiting } from "./notices.js";
import { showPairs } from "./pairs.js";
import { showRewrite } from "./rewrite.js";
import { loadServer, server } from "./server.js";

const VIEWS = { lookup: showLookup, rewrite: showRewrite, pairs: showPairs };
const links = document.querySelectorAll("nav a");
const changesFor = ({ dataset }) => ({ view: dataset.view === "lookup" ? "" : dataset.view });

function show() {
  const { view: named, q, lang } = state();
  const view = Object.hasOwn(VIEWS, named) ? named : "lookup";
  for (const link of links) {
    const isCurrent = link.dataset.view === view;
    byId(link.dataset.view).hidden = !isCurrent;
    link.href = addressWith(changesFor(link));
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) document.title = `${(view === "lookup" && q) || link.textContent} – ppdb`;
  }
  byId("language").value = lang;
  VIEWS[view]();
}

function showFooter() {
  const select = byId("language");
  select.append(...server.languages.map(({ code }) => new Option(nameOf(code), code)));
  select.addEventListener("change", () => go({ lang: select.value }));
  select.parentElement.hidden = server.languages.length < 2;
  const sources = server.languages.flatMap((one) => one.sources);
  const credits = new Set(sources.map(({ name, credit, licence }) => (credit || name) + (licence && ` (${licence})`)));
  fill(
    byId("sources"),
    [...credits].map((text) => element("li", {}, text)),
  );
  byId("sources").parentElement.hidden = !credits.size;
  document.querySelector("footer").hidden = false;
}

function start() {
  fill(byId("startup"), waiting("Opening the database…"));
  new Latest().run(
    async () => {
      await loadServer();
      fill(byId("startup"));
      for (const link of links) link.addEventListener("click", following(changesFor(link)));
      addEventListener("input", ({ target }) => target.matches("input") && tagField(target));
      addEventListener("popstate", show);
      showFooter();
      show();
    },
    (error) => fill(byId("startup"), failure(error, start)),
  );
}

start();
