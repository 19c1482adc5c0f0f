"""Half of an emoji, as text that was cut in UTF-16 has. JSON and Python can hold one, but UTF-8 can't."""

import re


def without_surrogates(text: str) -> str:
    """For a library that takes UTF-8. Each becomes one replacement character, so offsets into the text still hold."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
