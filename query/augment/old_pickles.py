"""An `Augmenter` as releases 7b28dc5 and 647e811 pickled it: with its parts, and not with its arguments.

Those pickles name `choice.Chooser` and `protection.Protection`, so both classes must stay where they are.
"""

import re
from typing import Any

from ppdb.text import fold_without_spaces

# What stands around and between the escaped phrases of a pattern that matches any of them.
_BETWEEN_PHRASES = re.compile(r"(?<!\\)(?:\(\?:|[|)])")


def arguments_in(state: dict[str, Any]) -> dict[str, Any]:
    chooser = vars(state["_chooser"])
    if "_protection" in state:
        protected, added = vars(state["_protection"])["_patterns"], chooser["_added_phrases"]
    else:
        protected, added = [state["_protected"]], state["_added"]
    settings = ("db", "seed", "rate", "lang", "validate", "contextual", "device", "model")
    return {
        **{name: state[f"_{name}"] for name in settings if f"_{name}" in state},
        "min_score": chooser["min_score"],
        "protect": protected,
        "block": list(chooser["blocked"]),
        "add": _with_their_spaces(chooser["added"], added.pattern),
    }


def _with_their_spaces(added: dict[str, list[str]], pattern: str) -> dict[str, list[str]]:
    """The keys were stored without their spaces, which only the pattern that finds them kept."""
    phrases = (re.sub(r"\\(.)", r"\1", part.replace(r"\s+", " ")) for part in _BETWEEN_PHRASES.split(pattern))
    spelt = {fold_without_spaces(phrase): phrase for phrase in phrases}
    return {spelt.get(key, key): texts for key, texts in added.items()}
