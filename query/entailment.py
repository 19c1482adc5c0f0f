"""Telling a database with no entailment labels from a phrase with none."""

from ppdb import tags
from ppdb.io import exchange
from ppdb.query.lookup.stores import Stores


def missing_labels(stores: Stores, lang: str) -> str | None:
    """What to tell someone who filters by label, if the file that answers for `lang` has none."""
    lang = stores.held(lang)
    store = stores.store(lang)
    if stores.has_probabilities(lang):
        return None
    source = exchange.imported_from(store.meta)
    if source in ("ppdb", *exchange.FULL_FORMATS):
        every_tag = (tag for phrase in store.keys(lang) for tag in stores.entry(lang, phrase).tags)
        if any(tag & tags.ENTAILMENT for tag in every_tag):
            return None
    if source:
        remedy = "import PPDB 2.0, or use a database that ppdb build made"
    else:
        remedy = "rebuild it with ppdb build, by --method best or statistical"
    return f"{stores.paths[lang]} has no entailment labels; {remedy}"
