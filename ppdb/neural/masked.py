"""A masked language model: what it expects at a place in a sentence."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutput

from ppdb.errors import Error, InputError, summary
from ppdb.neural import checkpoints, devices, packed
from ppdb.neural.encoder import ALIASES, halving
from ppdb.neural.rows import Row
from ppdb.neural.sharing import shared
from ppdb.surrogates import without_surrogates

_OTHER_MODEL = "give --model a masked language model's Hugging Face name or folder"
_BATCH_SUBWORDS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
# Put before a text so that the tokeniser doesn't take it for the start of a word. No vocabulary joins it to a letter.
_LEAD = "§"
_TRIAL = " bought a new book."


class _Output(BaseModelOutput):
    """A family's head also asks for outputs of its own, such as LUKE's entities, and can do without them."""

    def __getattr__(self, name: str) -> None:
        if name.startswith("_"):
            raise AttributeError(name)


class _GivenStates(torch.nn.Module):
    """Stands in for a model's layers, so that what is left of the model is its head, whatever its family."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        # DeBERTa's head multiplies by the subwords' vectors, and looks for them here.
        self.embeddings = getattr(layers, "embeddings", None)

    def forward(self, *_: Any, inputs_embeds: torch.Tensor, **options: Any) -> Any:
        return _Output(last_hidden_state=inputs_embeds)


class MaskedModel:
    def __init__(self, name: str, device: str) -> None:
        self.name = ALIASES.get(name.lower().replace("-", ""), name)
        self.device = devices.choose_device(device)
        # A slow tokeniser may call MeCab, which threads can't share.
        self._tokenising = threading.Lock()
        with devices.EXCLUSIVE, checkpoints.loading(self.name, _OTHER_MODEL):
            self._load()
            self._try()
        self.subwords = lru_cache(1 << 16)(self._subwords)

    def _load(self) -> None:
        config = checkpoints.pretrained(transformers.AutoConfig, self.name)
        if type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING or config.is_encoder_decoder:
            raise self._unusable(f"{config.model_type} is no masked language model")
        dtype = getattr(torch, devices.choose_precision("auto", self.device))
        model, report = checkpoints.pretrained(
            transformers.AutoModelForMaskedLM, self.name, dtype=dtype, output_loading_info=True
        )
        if report["missing_keys"]:
            raise self._unusable(f"its weights lack {min(report['missing_keys'])}")
        self._tokenizer = checkpoints.pretrained(transformers.AutoTokenizer, self.name)
        if fault := checkpoints.tokenizer_fault(self._tokenizer, config):
            raise self._unusable(fault)
        if self._tokenizer.mask_token_id is None:
            raise self._unusable("its tokeniser has no mask")
        self.mask: int = self._tokenizer.mask_token_id
        # The special subwords before, between and after two sentences.
        pair = self._tokenizer(self._tokenizer.mask_token, self._tokenizer.mask_token)["input_ids"]
        first, second = (n for n, subword in enumerate(pair) if subword == self.mask)
        self.opening, self.between, self.closing = pair[:first], pair[first + 1 : second], pair[second + 1 :]

        self._head = model.to(self.device).eval()
        self._layers, self._embeddings = model.base_model, model.get_input_embeddings().weight
        setattr(self._head, model.base_model_prefix, _GivenStates(self._layers))
        self.positions = checkpoints.positions(config, self._layers, self._tokenizer)
        self._is_packed = packed.supports(config)
        if self._is_packed:
            packed.prepare(self._layers)

    def _try(self) -> None:
        subwords = [*self.opening, self.mask, *self._subwords(_TRIAL), *self.closing]
        try:
            with torch.inference_mode(), devices.using(self.device):
                count = len(self._states([subwords]))
            self.predict([Row(subwords, [len(self.opening)])])
        except Error:
            raise
        except Exception as error:  # Each family fails in its own way.
            raise self._unusable(f"{self._head.config.model_type} fails on a sentence: {summary(error)}") from None
        if count != len(subwords):
            raise self._unusable("it doesn't give a vector for each subword")

    def _unusable(self, cause: str) -> InputError:
        return InputError(f"cannot judge a sentence with the model {self.name!r} ({cause}); {_OTHER_MODEL}")

    def _subwords(self, text: str, opens_sentence: bool = False) -> list[int]:
        """A text is cut where it is, so that no subword reaches across the edge of a span."""
        lead = "" if opens_sentence else _LEAD
        text = without_surrogates(text)
        if not self._tokenizer.is_fast:
            # It doesn't say where its subwords are, so those of the lead are known by their ids.
            of_lead, of_both = self._ids(lead), self._ids(lead + text)
            return of_both[len(of_lead) :] if of_both[: len(of_lead)] == of_lead else self._ids(text)
        found = self._tokenizer(
            lead + text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        return [subword for subword, (_, end) in zip(found["input_ids"], found["offset_mapping"]) if end > len(lead)]

    def _ids(self, text: str) -> list[int]:
        with self._tokenising:
            return self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    @torch.inference_mode()
    def static_vectors(self, texts: Sequence[list[int]]) -> np.ndarray:
        """The mean of each text's subword vectors, at unit length."""
        with devices.using(self.device):
            subwords = torch.tensor(list(chain.from_iterable(texts)), device=self.device)
            starts = torch.tensor([0, *accumulate(map(len, texts[:-1]))], device=self.device)
            means = functional.embedding_bag(subwords, self._embeddings, starts).float()
            return functional.normalize(means, dim=-1).cpu().numpy()

    def text_of(self, subword: int) -> str:
        with self._tokenising:
            return self._tokenizer.decode([subword], skip_special_tokens=True).strip()

    @torch.inference_mode()
    def predict(self, rows: Sequence[Row]) -> list[np.ndarray]:
        """For each row, [position, subword]: the whole vocabulary's log-probabilities. So give few rows at a time."""
        with devices.using(self.device):
            logits = self._head(inputs_embeds=torch.cat(self.states_at(rows))[None]).logits[0]
            found = logits.float().log_softmax(1).cpu().numpy()
        return np.split(found, np.cumsum([len(row.positions) for row in rows])[:-1])

    def states_at(self, rows: Sequence[Row]) -> list[torch.Tensor]:
        """The last layer's states at each row's positions. The rows run in length-sorted batches of equal size."""
        found: dict[int, torch.Tensor] = {}

        def run(batch: list[int]) -> None:
            states = self._states([rows[n].subwords for n in batch]).split([len(rows[n].subwords) for n in batch])
            found.update((n, own[rows[n].positions]) for n, own in zip(batch, states))

        order = sorted(range(len(rows)), key=lambda n: -len(rows[n].subwords))
        ends = np.cumsum([len(rows[n].subwords) for n in order])
        size = _BATCH_SUBWORDS.get(devices.kind(self.device), _BATCH_SUBWORDS["cpu"])
        for _, batch in groupby(zip(order, ends), lambda item: item[1] // size):
            halving(run, [n for n, _ in batch])
        return [found[n] for n in range(len(rows))]

    def _states(self, rows: list[list[int]]) -> torch.Tensor:
        """The last layer's states of all the rows, laid end to end."""
        if self._is_packed:
            return packed.forward(self._layers, rows)
        states = []
        for _, same in groupby(rows, len):
            with devices.NO_CUDNN_ATTENTION:
                output = self._layers(input_ids=torch.tensor(list(same), device=self.device))
            states.append(output.last_hidden_state.flatten(0, 1))
        return torch.cat(states)


def shared_model(name: str, device: str) -> MaskedModel:
    return shared(MaskedModel, name, devices.choose_device(device))
