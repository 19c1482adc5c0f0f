"""Loading the lower layers of a Hugging Face model, or saying why it can't serve as an encoder."""

import copy
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from ppdb.errors import Error, InputError, ResourceError, summary
from ppdb.neural.devices import dtype_of
from ppdb.records import SENTENCE_MODEL

OTHER_MODEL = "give --model mbert, labse, xlmr, or another text encoder's Hugging Face name or folder"
# Settings that have a value for each layer, and must be cut with them.
_PER_LAYER = ("attention_window", "layer_types", "mlp_layer_types")
_USUAL_POSITIONS = 512
# What each of our default models downloads.
_GIGABYTES = {
    "FacebookAI/roberta-base": 0.5,
    "FacebookAI/xlm-roberta-base": 1.1,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": 0.6,
    "cross-encoder/nli-deberta-v3-small": 0.6,
    "google-bert/bert-base-multilingual-cased": 0.7,
    "sentence-transformers/LaBSE": 1.9,
    SENTENCE_MODEL: 0.5,
}


def unusable(model: str, cause: str) -> InputError:
    return InputError(f"cannot align with the model {model!r} ({cause}); {OTHER_MODEL}")


@contextmanager
def loading(model: str, instead: str = OTHER_MODEL) -> Iterator[None]:
    """Load quietly (unused layers are expected), and turn any failure into our error."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(_download_bars_only)
    try:
        yield
    except Error:
        raise
    except Exception as error:  # The hub client, the config and the weight readers share no base class.
        remedy = _remedy(model, error, instead)
        raise ResourceError(f"cannot load the model {model!r} ({summary(error)}); {remedy}") from None
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)


def _remedy(model: str, error: Exception, instead: str) -> str:
    if isinstance(error, ImportError):
        return f"install the package that it needs, or {instead}"
    if isinstance(error, OSError) and not os.path.isdir(model):
        return f"check the name and the network, or {instead}"
    return instead


def _download_bars_only(factory: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return factory(*args, **{**options, "disable": True})


def pretrained(kind: Any, model: str, **options: Any) -> Any:
    """`from_pretrained`, without touching the network if the files are cached."""
    # Left unsaid, it is asked on standard input, which may be the corpus.
    options["trust_remote_code"] = False
    try:
        loaded = kind.from_pretrained(model, local_files_only=True, **options)
        if kind is not transformers.AutoTokenizer or has_words(loaded):
            return loaded
    except OSError:
        # The weights are nearly all of a download, so one notice serves a model's three kinds of file.
        if kind not in (transformers.AutoConfig, transformers.AutoTokenizer) and not os.path.isdir(model):
            _announce_download(model)
    except (ValueError, TypeError):
        pass
    return kind.from_pretrained(model, **options)


def _announce_download(model: str) -> None:
    size = f" (about {_GIGABYTES[model]} GB)" if model in _GIGABYTES else ""
    print(f"downloading the model {model}{size} from Hugging Face; later runs use its cache", file=sys.stderr)


def has_words(tokenizer: Any) -> bool:
    """With only a config to go by, transformers makes a tokeniser of special tokens and perhaps a space.

    DeBERTa's has some of them twice.
    """
    return len(tokenizer) > 2 * len(tokenizer.all_special_ids)


def tokenizer_fault(tokenizer: Any, config: Any) -> str | None:
    """Why the tokeniser can't serve the model, if it can't."""
    if not has_words(tokenizer):
        return "its tokeniser's files are missing"
    if tokenizer.vocab_size > getattr(config, "vocab_size", tokenizer.vocab_size):
        return "its tokeniser has more subwords than it has vectors"
    return None


def positions(config: Any, encoder: Any, tokenizer: Any) -> int:
    """How many subwords the model reads at once, with the special ones."""
    count = getattr(config, "max_position_embeddings", None) or 0
    if count <= 0:
        count = _USUAL_POSITIONS
    # RoBERTa's family counts positions from just past its padding symbol.
    padding = getattr(getattr(encoder, "embeddings", None), "padding_idx", None)
    if padding is not None:
        count -= padding + 1
    if tokenizer.model_max_length <= count:
        return tokenizer.model_max_length
    return count - 2  # Some others reserve two, and don't say so.


def read_config(model: str, layer: int | None) -> tuple[Any, int]:
    """The model's configuration, and the layer whose output is wanted."""
    with loading(model):
        config = pretrained(transformers.AutoConfig, model)
        depth = getattr(config, "num_hidden_layers", None)
    if not isinstance(depth, int):
        raise unusable(model, f"{config.model_type} is not one stack of layers")
    if layer is None:
        layer = max(1, depth * 2 // 3)
    if not 1 <= layer <= depth:
        raise InputError(f"{model} has {depth} layers; give --layer between 1 and {depth}")
    return config, layer


def load_layers(model: str, config: Any, count: int, precision: str) -> Any:
    """The encoder with no more than its first `count` layers, on the CPU."""
    config = copy.deepcopy(config)
    if count < config.num_hidden_layers:
        for name in _PER_LAYER:
            if isinstance(vars(config).get(name), list):
                setattr(config, name, getattr(config, name)[:count])
        config.num_hidden_layers = count
    # T5's family has a class for its encoder alone.
    alone = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING and config.model_type.endswith("t5")
    kind = transformers.AutoModelForTextEncoding if alone else transformers.AutoModel
    loaded, report = pretrained(kind, model, config=config, dtype=dtype_of(precision), output_loading_info=True)
    # What a checkpoint lacks is filled with random numbers.
    missing = sorted(name for name in report["missing_keys"] if not name.startswith(("pooler.", "decoder.")))
    if missing:
        raise unusable(model, f"its weights lack {missing[0]}")
    encoder = loaded.get_encoder() if config.is_encoder_decoder and not alone else loaded
    if encoder.main_input_name != "input_ids":
        raise unusable(model, f"{config.model_type} doesn't read text")
    return encoder
