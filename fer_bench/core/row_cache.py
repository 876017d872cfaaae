"""A cache of rows, such as one for each image, which are found again whichever other rows they are asked for with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fer_bench.core.cache import Arrays, Cache
from fer_bench.core.hashing import key_of

_KEYS = "_keys"
"""The array in which an entry lists the keys of its rows."""


class Place(NamedTuple):
    """Where a row lies in the cache."""

    entry: str
    row: int


class Rows(NamedTuple):
    """Some of the rows that were asked for. The first axis of each array runs over them."""

    positions: list[int]
    """Where their keys stand among the keys that were asked for."""
    arrays: Arrays
    was_cached: bool = False


def _selected(arrays: Arrays, rows: Sequence[int] | np.ndarray) -> Arrays:
    return {name: values[rows] for name, values in arrays.items()}


@dataclass(frozen=True)
class RowCache:
    """Rows of one kind, each under a short ASCII key. `kind` stands for all the settings that they have in common.

    Rows that are computed together become one entry of the cache, since a file for each row would be slow.
    """

    cache: Cache
    kind: str

    def put(self, keys: Sequence[str], arrays: Arrays) -> None:
        if keys and self.cache.enabled:
            self.cache.put(key_of(list(keys)), {_KEYS: np.array(keys, bytes), **arrays}, self.kind)

    def find(self, keys: Sequence[str]) -> list[Place | None]:
        """The place of each key's row, or None. The entries that were used last are searched first."""
        wanted = set(keys)
        places: dict[str, Place] = {}
        for entry in self.cache.keys_in(self.kind):
            if len(places) == len(wanted):
                break
            listed = self.cache.peek(entry, _KEYS, self.kind)
            for row, key in enumerate([] if listed is None else listed.astype(str).tolist()):
                if key in wanted and key not in places:
                    places[key] = Place(entry, row)
        return [places.get(key) for key in keys]

    def read(self, places: Sequence[Place | None]) -> Iterator[Rows]:
        """The rows at these places, entry by entry. Those of an entry that is gone or damaged are left out."""
        rows_by_entry: dict[str, dict[int, int]] = defaultdict(dict)
        for position, place in enumerate(places):
            if place:
                rows_by_entry[place.entry][position] = place.row
        for entry, rows in rows_by_entry.items():
            if arrays := self.cache.get(entry, self.kind):
                del arrays[_KEYS]
                yield Rows(list(rows), _selected(arrays, list(rows.values())), was_cached=True)

    def fetch(
        self,
        keys: Sequence[str],
        compute: Callable[[list[int]], Iterable[Rows]],
        keep: Callable[[Arrays], np.ndarray] | None = None,
    ) -> Iterator[Rows]:
        """Every key's row, in any order: first the cached ones, and then those that had to be computed.

        `compute(missing)` gets the positions of the missing keys, and is not called if there are none. Its rows are
        stored as they arrive, so that a stopped command resumes where it was. `keep` says which of them may be stored.
        """
        missing = set(range(len(keys)))
        for rows in self.read(self.find(keys)):
            missing.difference_update(rows.positions)
            yield rows
        for rows in compute(sorted(missing)) if missing else ():
            if keep is None:
                self.put([keys[position] for position in rows.positions], rows.arrays)
            else:
                kept = np.flatnonzero(keep(rows.arrays))
                self.put([keys[rows.positions[row]] for row in kept], _selected(rows.arrays, kept))
            yield rows


def in_order(pieces: Sequence[Rows]) -> Arrays:
    """The rows of all pieces together, in the order of their keys."""
    order = np.argsort(np.concatenate([piece.positions for piece in pieces]))
    return {name: np.concatenate([piece.arrays[name] for piece in pieces])[order] for name in pieces[0].arrays}
