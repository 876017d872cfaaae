"""Some rows of a matrix that may be too large to copy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.matrix_file import MatrixFile
from fer_bench.core.threads import map_on_threads

Matrix = np.ndarray | MatrixFile
RowFunction = Callable[[np.ndarray], np.ndarray]

_BATCH_SIZE = 64
_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class SelectedRows:
    """Stands for `matrix[indices]`, and reads only the rows that are asked for. The matrix may lie in a file."""

    matrix: Matrix
    indices: np.ndarray
    changes: tuple[RowFunction, ...] = ()
    """Functions that are applied to the rows, one after the other, as they are read."""

    @classmethod
    def all_of(cls, matrix: Matrix) -> Self:
        return cls(matrix, np.arange(len(matrix)))

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def shape(self) -> tuple[int, int]:
        return len(self), self[:1].shape[1]

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        values = self.matrix[self.indices[rows]]
        for change in self.changes:
            values = change(values)
        return values

    def changed(self, change: RowFunction) -> Self:
        return replace(self, changes=(*self.changes, change))

    def random_sample(self, count: int, random: np.random.RandomState) -> Self:
        """`count` of the rows, or all if there are no more than that, in random order."""
        return replace(self, indices=self.indices[random.permutation(len(self))[:count]])

    def batches(self) -> Iterator[np.ndarray]:
        """All the rows in their order, a few at a time."""
        return (self[rows] for rows in blocks(len(self), _BATCH_SIZE))

    def map_blocks(self, function: RowFunction) -> list[np.ndarray]:
        """The function's result for each block of the rows, in their order."""
        return map_on_threads(lambda rows: function(self[rows]), blocks(len(self), _BLOCK_ROWS))

    def read(self) -> np.ndarray:
        """All the rows as an array. No more than a block for each thread is held besides."""
        if isinstance(self.matrix, np.ndarray) and not self.changes:
            return self.matrix[self.indices]
        first = self[:1]
        result = np.empty((len(self), first.shape[1]), first.dtype)

        def fill(rows: slice) -> bool:
            block = self[rows]
            if fits := np.can_cast(block.dtype, result.dtype):
                result[rows] = block
            return fits

        if all(map_on_threads(fill, blocks(len(self), _BLOCK_ROWS))):
            return result
        # A change gave some rows a wider type, as it does where float32 would overflow.
        return np.concatenate(self.map_blocks(np.asarray))


Features = np.ndarray | SelectedRows
"""Rows that are in memory, or that can be read."""


def in_memory(features: Features) -> np.ndarray:
    return features.read() if isinstance(features, SelectedRows) else features


def as_selected(features: Features) -> SelectedRows:
    return features if isinstance(features, SelectedRows) else SelectedRows.all_of(features)
