"""The parts of a text that are no prose, and so are never replaced."""

import re

# Each is searched for on its own, so that a match of one can't hide the start of another.
_UNTOUCHED = [
    re.compile(source)
    for source in (
        r"(?:https?://|www\.)[!-~]+",  # a URL
        r"(?<![!-~])[!-~]*[@#_\\][!-~]+",  # an address, a tag or an identifier
        r"[@#＠＃]\w+",  # a mention or a hashtag in any script
        r"\b\w+(?:\.[a-z]\w+)+",  # a host's or a file's name
        r"<[^<>]*>|&\w+;",  # an HTML tag or entity
        r"(?is)<(code|pre|kbd|samp|var|tt|script|style)\b(?:(?!<\1\b).)*?</\1>",  # an element that holds code
        r"(?is)\[code\b(?:(?!\[code\b).)*?\[/code\]",  # the same in BBCode
        r"(?s)(?<!`)(`{1,4})(?!`).*?(?<!`)\1(?!`)",  # code in Markdown or reStructuredText
        r"\]\([^\s()]*\)",  # the target of a Markdown link
        r"\b\w+\(\)",  # a call
        r"(?a):[\w+-]+:",  # an emoji's shortcode, or a role of Sphinx's
        r"\{[^{}]*\}|(?a:%\w+%|%\(\w+\)|\$[A-Za-z]\w*)",  # a placeholder
    )
]


def untouched(text: str) -> set[int]:
    """Their offsets."""
    return {offset for pattern in _UNTOUCHED for found in pattern.finditer(text) for offset in range(*found.span())}
