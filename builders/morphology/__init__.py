"""What the build knows about particular languages."""

from functools import cache

from ppdb.builders.morphology.english import English
from ppdb.builders.morphology.japanese import Japanese
from ppdb.builders.morphology.language import Language


@cache
def language(code: str) -> Language:
    return {"en": English, "ja": Japanese}.get(code, Language)(code)
