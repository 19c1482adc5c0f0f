"""Linear layers that multiply 8-bit integers, which a processor with AVX-512 VNNI does four times as fast as float32.

Each token and each row of weights has a scale of its own. With one scale for a whole batch, a few large activations
round the rest away, which costs two points of AER, and a token's vector depends on its batch.
"""

from typing import Any

import numpy as np
import torch

from ppdb.kernels import kernel

_LARGEST = 127
_ALL_BUT_SIGN = 0x7FFFFFFF


def quantise(model: Any) -> None:
    """Replace each linear layer of a float32 model on the CPU."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(parent, name, Linear(child))


class Linear(torch.nn.Module):
    def __init__(self, original: torch.nn.Linear) -> None:
        super().__init__()
        weights, self._scales = _rounded_rows(original.weight.detach().contiguous().numpy())
        self._weights = torch.from_numpy(weights).T.contiguous()
        self._bias = np.zeros_like(self._scales) if original.bias is None else original.bias.detach().numpy()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """`states` has a row for each token."""
        rows, scales = _rounded_rows(states.contiguous().numpy())
        products = torch._int_mm(torch.from_numpy(rows), self._weights).numpy()
        return torch.from_numpy(_scaled_in_place(products, scales, self._scales, self._bias))


@kernel
def _rounded_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row as bytes, and what they are to be multiplied by."""
    rounded = np.empty(values.shape, np.int8)
    scales = np.empty(len(values), np.float32)
    for n in range(len(values)):
        row, bits = values[n], values[n].view(np.int32)
        # The bits of positive floats are in their order, and a maximum of integers is vectorised.
        largest = np.int32(0)
        for column in range(len(row)):
            largest = max(largest, np.int32(bits[column] & _ALL_BUT_SIGN))
        scales[n] = np.int32(largest).view(np.float32) / _LARGEST or 1
        inverse = np.float32(1) / scales[n]
        for column in range(len(row)):
            rounded[n, column] = np.int32(np.rint(row[column] * inverse))
    return rounded, scales


@kernel
def _scaled_in_place(products: np.ndarray, rows: np.ndarray, columns: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Turn the integer products into floats, by the scales of their `rows` and `columns`."""
    floats = products.view(np.float32)
    # Without a copy of the row, the compiler would see that the two arrays overlap, and not vectorise.
    row = np.empty(len(columns), np.float32)
    for n in range(len(rows)):
        for column in range(len(columns)):
            row[column] = np.float32(products[n, column]) * rows[n] * columns[column] + bias[column]
        for column in range(len(columns)):
            floats[n, column] = row[column]
    return floats
