"""What protocols share. Folds depend on the seed and the samples alone, never on the method."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from fer_bench.core.errors import InputError
from fer_bench.core.limits import MAX_FOLDS
from fer_bench.core.settings import component

Split = tuple[np.ndarray, np.ndarray]
"""Boolean masks of the training and the test samples."""


class Fold(NamedTuple):
    """One division of the samples. The masks are packed, so that thousands of folds stay small."""

    repeat: int
    number: int
    packed: np.ndarray

    @property
    def train(self) -> np.ndarray:
        return np.flatnonzero(np.unpackbits(self.packed[0]))

    @property
    def test(self) -> np.ndarray:
        return np.flatnonzero(np.unpackbits(self.packed[1]))


def subjects_known(samples: pd.DataFrame) -> bool:
    return bool((samples.subject != "").all())


def copies(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample, the same for files with the same content."""
    return pd.factorize(samples.digest)[0]


def people(samples: pd.DataFrame) -> np.ndarray:
    """A number for each subject. A sample without one stands alone, with its copies."""
    return pd.factorize(samples.subject.where(samples.subject != "", "\t" + samples.digest))[0]


def require_folds(count: int) -> None:
    if count > MAX_FOLDS:
        raise InputError(
            f"The protocol would make {count:,} folds, over the limit of {MAX_FOLDS:,}. "
            "Use fewer repeats, or protocol=subject_kfold."
        )


@component
class Protocol(BaseCrossValidator):
    """A scikit-learn splitter that can also read a table of samples. A subclass writes `splits`."""

    seed: int = 0

    keeps_copies_apart: ClassVar[bool] = True
    """Whether a copy of a test image is kept out of training."""

    @property
    def repeats(self) -> int:
        return getattr(self, "n_repeats", 1)

    @property
    def uses_subjects(self) -> bool:
        return True

    def splits(self, samples: pd.DataFrame, random: np.random.RandomState) -> Iterator[Split]:
        """The folds of one repeat."""
        raise NotImplementedError

    def folds(self, samples: pd.DataFrame) -> list[Fold]:
        random, content, folds = np.random.RandomState(self.seed), copies(samples), []
        purge = self.keeps_copies_apart and content.max() + 1 < len(samples)
        for repeat in range(self.repeats):
            for number, (train, test) in enumerate(self.splits(samples, random)):
                require_folds((number + 1) * self.repeats)
                train = train & ~np.isin(content, content[test]) if purge else train
                if not train.any() or not test.any():
                    raise InputError(
                        f"A fold has {train.sum()} training and {test.sum()} test images. "
                        "Change the protocol's sizes, or use more images."
                    )
                folds.append(Fold(repeat, number, np.packbits([train, test], axis=1)))
        return folds

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Training and test indices. `X` is a table of samples, or features with `y` and subject `groups`."""
        if not (isinstance(X, pd.DataFrame) and {"label", "subject", "digest"} <= set(X)):
            if groups is None and self.uses_subjects:
                raise InputError(f"{type(self).__name__} keeps subjects apart, so pass them as `groups`.")
            columns = {"label": y, "subject": groups, "digest": np.arange(len(X))}
            X = pd.DataFrame({k: "" if v is None else np.asarray(v).astype(str) for k, v in columns.items()})
        return ((fold.train, fold.test) for fold in self.folds(X))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return sum(1 for _ in self.split(X, y, groups))


def each_value(values: np.ndarray) -> Iterator[Split]:
    """A fold for each distinct value, which tests the samples that have it."""
    distinct = np.unique(values)
    require_folds(len(distinct))
    return ((values != value, values == value) for value in distinct)


def deal(samples: pd.DataFrame, groups: np.ndarray, hands: int, random: np.random.RandomState) -> np.ndarray:
    """Each sample's fold among `hands`: a group stays whole, and every class is spread evenly.

    scikit-learn's `StratifiedGroupKFold` does the like, but takes minutes when each image is a group.
    """
    labels = pd.factorize(samples.label, sort=True)[0]
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    shares, sizes = counts / counts.sum(axis=0), counts.sum(axis=1)
    order = random.permutation(len(counts))
    held, totals, hand_of = np.zeros((hands, counts.shape[1])), np.zeros(hands), np.zeros(len(counts), int)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        hand = hand_of[group] = np.lexsort((totals, (held @ shares[group]).round(9)))[0]
        held[hand] += counts[group]
        totals[hand] += sizes[group]
    return hand_of[groups]


def deal_subjects(samples: pd.DataFrame, hands: int, random: np.random.RandomState, key: str) -> np.ndarray:
    groups = people(samples)
    if hands > (count := groups.max() + 1):
        what = "subjects" if subjects_known(samples) else "distinct images"
        raise InputError(f"{key}={hands} is more than the {count} {what}. Set it to {count} or fewer.")
    return deal(samples, groups, hands, random)
