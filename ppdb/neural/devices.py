"""Where torch computes: choosing a device and a precision, and sharing them among threads."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from ppdb.errors import InputError, ResourceError, summary

# Two threads in MPS at once kill the process (pytorch/pytorch#197805).
ONE_THREAD_DEVICES = ("mps",)
# Held by a thread that loads or frees a model, or is in such a device. With one lock there is no order to get wrong.
EXCLUSIVE = threading.RLock()


def kind(device: str | torch.device) -> str:
    return str(device).partition(":")[0]


def using(device: str | torch.device) -> AbstractContextManager[Any]:
    """Hold this around everything that makes, reads or frees a tensor on the device."""
    return EXCLUSIVE if kind(device) in ONE_THREAD_DEVICES else nullcontext()


class _NoCudnnAttention:
    """Keeps torch's attention off cuDNN, which it prefers on an H100 or later.

    cuDNN makes a plan for each new shape, and nearly every batch of ours has new ones (pytorch/pytorch#191576). The
    switch is one for the whole process, so the last of our threads to leave puts it back. `sdpa_kernel` would not.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads_inside = 0
        self._was_enabled = False

    def __enter__(self) -> None:
        with self._lock:
            if not self._threads_inside:
                self._was_enabled = torch.backends.cuda.cudnn_sdp_enabled()
                torch.backends.cuda.enable_cudnn_sdp(False)
            self._threads_inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._threads_inside -= 1
            if not self._threads_inside:
                torch.backends.cuda.enable_cudnn_sdp(self._was_enabled)


# Hold this around every call that may reach torch's attention.
NO_CUDNN_ATTENTION = _NoCudnnAttention()


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def choose_device(device: str) -> str:
    if device == "auto":
        device = _best_device()
    try:
        with using(device):
            torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ResourceError(f"cannot use device {device!r} ({summary(error)}); try --device cpu") from None
    return device


def choose_precision(precision: str, device: str) -> str:
    """Of floats."""
    if precision == "auto":
        return "bfloat16" if _has_bfloat16(device) else "float32"
    if precision not in ("float32", "bfloat16"):
        raise InputError(f"unknown precision {precision!r}; use auto, float32, bfloat16 or, to align words, int8")
    return precision


def dtype_of(precision: str) -> torch.dtype:
    """What a model is loaded as. In int8, all but the linear layers stay floats."""
    return torch.float32 if precision == "int8" else getattr(torch, precision)


def has_int8(device: str) -> bool:
    """Whether torch multiplies bytes in hardware. Without AVX-512 VNNI it uses a plain loop, slower than float32."""
    capabilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return kind(device) == "cpu" and bool(capabilities.get("avx512_vnni")) and torch.backends.mkldnn.is_available()


def _has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if kind(device) == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if kind(device) != "cpu":
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    # An older torch tells only in private.
    return hasattr(torch.cpu, "_is_avx512_bf16_supported") and bool(torch.cpu._is_avx512_bf16_supported())
