"""Naming the structured files that have no reader, whose keys and labels must never be rewritten as prose."""

import re
from collections.abc import Sequence

from ppdb.io.files import COMPRESSORS, StrPath, file_name

_BY_SUFFIX = {
    "XML": "xml xlf xliff tmx tbx tei xmi resx plist svg",
    "HTML": "html htm xhtml",
    "TOML": "toml",
    "a file of settings": "ini cfg conf properties",
    "a gettext catalogue": "po pot mo",
    "brat's annotations": "ann",
    "Weka's ARFF": "arff",
    "JSON with comments": "json5 jsonc",
    "a notebook": "ipynb",
    "source code": "py js sql",
    "a spreadsheet": "xlsx xls ods",
    "a formatted document": "docx doc odt rtf pdf",
    "Parquet": "parquet",
    "Arrow": "arrow feather",
    "spaCy's binary format": "spacy",
    "a pickle": "pkl pickle",
}
_COMMENTS = r"(?:\s*+[#;%].*+\n)*+\s*+"
# Each is matched at the start of the file.
_BY_CONTENT = {
    "HTML": r"(?i)\s*<(!doctype html|html\b)",
    "XML": r"\s*(<\?xml|<!DOCTYPE|<(?!p>)[\w:.-]+( [^<>]*)?>\s*\n\s*<\w|<[\w:.-]+( [^<>]*)?>(<\w[^<>]*>){2})",
    "Python's notation": r"""\s*+(\w++ *+= *+)?([\[(\s]*+\{\s*'\w+' *:|[\[\s]*+\(\s*["'].*["'],\s*[\[{])""",
    "TOML or INI": _COMMENTS + r"""(\[\[?[\w. "-]+\]\]?\s*\n""" + _COMMENTS + r"""[\w.-]+ *[=:]|[\w.-]+ *= *["'\[])""",
    "a gettext catalogue": _COMMENTS + r'msg(id|ctxt)\s+"',
    "brat's annotations": r"T\d+\t\S+ \d+ \d+",
    "Weka's ARFF": "(?i)" + _COMMENTS + "@relation ",
    "Rasa's old Markdown": r"(?s)\s*(<!--.*?-->\s*)?## *(intent|synonym|regex|lookup):",
}
# The start of the file that is looked at.
_CHARACTERS = 10_000


def suffix(path: StrPath) -> str:
    """The last that is not a compressor's, without its dot."""
    parts = [part for part in file_name(path).lower().split(".")[1:] if f".{part}" not in COMPRESSORS]
    return parts[-1] if parts else ""


def kind_by_name(path: StrPath) -> str | None:
    return next((kind for kind, suffixes in _BY_SUFFIX.items() if suffix(path) in suffixes.split()), None)


def kind_by_content(first: Sequence[str]) -> str | None:
    start = "\n".join(first)[:_CHARACTERS]
    return next((kind for kind, pattern in _BY_CONTENT.items() if re.match(pattern, start)), None)
