"""A hash table from 64-bit keys to row numbers, for use inside kernels."""

import numpy as np

from crfner.jit import kernel, step

_ODD = -0x61C8864680B583EB  # 2**64 divided by the golden ratio


@step
def mix(key: int, value: int) -> int:
    """Fold one more value into a key. Two different sequences collide about once in 2**64."""
    key = (key + value) * _ODD
    return key ^ (key >> 29)


@kernel
def build_table(keys: np.ndarray) -> np.ndarray:
    """Slots of (key, number), numbering `keys` from 1. Open addressing, at most half full."""
    size = 2
    while size < 2 * len(keys):
        size *= 2
    table = np.zeros((size, 2), np.int64)
    for i in range(len(keys)):
        slot = (keys[i] >> 20) & (size - 1)
        while table[slot, 1]:
            slot = (slot + 1) & (size - 1)
        table[slot, 0], table[slot, 1] = keys[i], i + 1
    return table


@kernel
def look_up(table: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> None:
    """Write each key's number, or 0 for a key that is not there."""
    mask = np.uint64(len(table) - 1)
    for i in range(len(keys)):
        slot = np.uint64(keys[i] >> 20) & mask
        while (table[slot, 0] != keys[i]) & (table[slot, 1] != 0):
            slot = (slot + np.uint64(1)) & mask
        numbers[i] = table[slot, 1]
