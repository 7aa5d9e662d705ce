"""Populations' events at a bit for each, so that hundreds of them fit in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.gates.polygons import Mask

Bits = NDArray[np.uint8]


def unpacked(bits: Bits, n_events: int) -> Mask:
    return np.unpackbits(bits, count=n_events).view(bool)


def count_bits(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


@dataclass(frozen=True, eq=False)
class PackedMasks(Mapping[str, Mask]):
    """By population id. A mask is unpacked each time that it is looked up."""

    bits: dict[str, Bits]
    n_events: int

    def __getitem__(self, population: str) -> Mask:
        return unpacked(self.bits[population], self.n_events)

    def __iter__(self) -> Iterator[str]:
        return iter(self.bits)

    def __len__(self) -> int:
        return len(self.bits)
