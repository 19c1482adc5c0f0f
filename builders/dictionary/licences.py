"""A short name for a dictionary's terms of use."""

import re

_GNU = {"affero general public": "AGPL", "lesser general public": "LGPL", "general public": "GPL",
        "free documentation": "GFDL"}  # fmt: skip
_CONDITIONS = {"BY": "attribution|by", "NC": "non.?commercial|nc", "SA": "share.?alike|sa", "ND": r"no.?deriv\w*|nd"}
_LATER = r"(?: unported licen[cs]e)?[ ,(]+(?:and|or) (?:\(?at your option\)? )?(?:any )?later"
_VERSION = rf"(?:[ ,(]*(?:version|ver\.|v)? ?(?P<version>\d(?:\.\d)?)\b(?P<later>{_LATER})?)?"
_GNU_NAME = rf"GNU (?P<gnu>{'|'.join(_GNU)}) licen[cs]e"
_CC_NAME = rf"Creative Commons(?: \(CC\))?(?P<conditions>(?:[ -](?:{'|'.join(_CONDITIONS.values())})\b)+)"
_LICENCE = re.compile(f"(?:{_GNU_NAME}|{_CC_NAME}(?: licen[cs]e)?){_VERSION}", re.IGNORECASE | re.ASCII)


def licence_in(terms: str) -> str:
    """The GNU and Creative Commons licences that the terms name, such as "GPL 2.0 or later; CC BY-SA 3.0".

    Only the terms tell whether a user may choose between two.
    """
    versions: dict[str, str] = {}
    for mention in _LICENCE.finditer(" ".join(terms.split())):
        name = _GNU[mention["gnu"].lower()] if mention["gnu"] else _creative_commons(mention["conditions"])
        version = (mention["version"] or "") + (" or later" if mention["later"] else "")
        versions[name] = versions.get(name) or version
    if not versions:
        return "as its terms state" if terms else ""
    return "; ".join(f"{name} {version}".strip() for name, version in versions.items())


def _creative_commons(conditions: str) -> str:
    held = [code for code, words in _CONDITIONS.items() if re.search(rf"\b({words})\b", conditions, re.IGNORECASE)]
    return f"CC {'-'.join(held)}"
