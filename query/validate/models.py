"""The transformers that judge a pair in general. Each is loaded when it is first needed, and torch with it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ppdb import extras
from ppdb.lang import Language, language
from ppdb.query.sapphire.vectors import ContextualVectors
from ppdb.records import SENTENCE_MODEL, SENTENCE_MODEL_LAYER, EncoderSettings

if TYPE_CHECKING:
    from ppdb.neural.entailment import EntailmentModel, Inference

MULTILINGUAL = Language.entailment_model


def entailment_model(lang: str) -> str:
    return language(lang).entailment_model


class Models:
    def __init__(self, device: str) -> None:
        self._device = device
        self._entailment: dict[str, EntailmentModel] = {}

    @cached_property
    def _vectors(self) -> ContextualVectors:
        return ContextualVectors(EncoderSettings(SENTENCE_MODEL, SENTENCE_MODEL_LAYER, self._device))

    def vectors(self, sentences: Sequence[tuple[str, ...]]) -> list[np.ndarray]:
        """Each word's vector, for each sentence."""
        return self._vectors(sentences) if sentences else []

    def infer(self, model: str, pairs: Sequence[tuple[str, str]]) -> list["Inference"]:
        """What an entailment model makes of each premise and hypothesis."""
        extras.require("neural", "validating")
        from ppdb.neural.entailment import shared_model

        if model not in self._entailment:
            # The probes were fitted on states in float32.
            self._entailment[model] = shared_model(model, self._device, "float32")
        return self._entailment[model].infer(pairs)
