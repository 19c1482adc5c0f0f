"""The one place that checks for optional dependencies."""

from importlib.util import find_spec

from ppdb.errors import ResourceError

_TEXT = ("sacremoses", "fugashi", "ipadic")
_BUILD = (
    *_TEXT,
    "numpy",
    "scipy",
    "numba",
    "duckdb",
    "pyarrow",
    "unearth",
    "loky",
    "lemminflect",
    "snowballstemmer",
    "psutil",
    "babel",
    "charset_normalizer",
    "simplemma",
    "pymorphy3",
    "wordfreq",
    "opencc",
)
_MODULES = {
    "text": _TEXT,
    "build": _BUILD,
    "neural": (*_BUILD, "torch", "transformers"),
    "cluster": (*_BUILD, "distributed"),
    "serve": ("fastapi", "uvicorn", "httptools", "babel"),
    "zh": ("jieba", "opencc"),
    "th": ("pythainlp",),
}


def require(extra: str, purpose: str, otherwise: str = "") -> None:
    """Fail with the install command unless every package of `extra` is installed."""
    missing = [name for name in _MODULES[extra] if find_spec(name) is None]
    if missing:
        raise ResourceError(
            f"{purpose} needs the '{extra}' extra ({missing[0]} is not installed); "
            f'run pip install ".[{extra}]" in a clone of ppdb{otherwise and ", or " + otherwise}'
        )


def require_for_method(method: str) -> None:
    """What a build needs. The larger extra is named first, since it includes the other."""
    if method != "statistical":
        require("neural", f"--method {method}", "use --method statistical")
    require("build", "building")
