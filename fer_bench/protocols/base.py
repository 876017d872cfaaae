"""The base class of protocols, the folds that they make, and the groups of samples that they keep together.

Folds depend on the seed and the samples alone, never on the method, so that methods can be compared pair by pair.
"""

from collections.abc import Collection, Iterator
from dataclasses import fields
from itertools import chain
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.groups import connected_groups
from fer_bench.core.limits import MAX_FOLDS
from fer_bench.core.notes import IdenticalRepeats, Note, PooledSplits
from fer_bench.core.settings import Spec, component
from fer_bench.core.splits import TEST, VALIDATION

Masks = tuple[np.ndarray, np.ndarray]
"""Boolean masks of the training and the test samples."""

FoldCount = Annotated[int, Field(ge=2)]

_TIE_DECIMALS = 9
"""Scores that agree to this many decimals are equal, so that rounding errors decide no fold."""


class Fold(NamedTuple):
    """One division of the samples into a training set and a test set.

    `repeat` and `number` count from 0. `packed` holds the two masks at one bit for each sample, so that thousands of
    folds stay small. `train` and `test` give the samples' indices.
    """

    repeat: int
    number: int
    packed: np.ndarray

    @property
    def train(self) -> np.ndarray:
        return np.flatnonzero(np.unpackbits(self.packed[0]))

    @property
    def test(self) -> np.ndarray:
        return np.flatnonzero(np.unpackbits(self.packed[1]))

    @property
    def n_train(self) -> int:
        return int(np.bitwise_count(self.packed[0]).sum())

    @property
    def n_test(self) -> int:
        return int(np.bitwise_count(self.packed[1]).sum())


def make_fold(repeat: int, number: int, train: np.ndarray, test: np.ndarray) -> Fold:
    """A fold from the boolean masks of its training and test samples. Neither may be empty."""
    if not train.any() or not test.any():
        raise InputError(
            f"A fold has {train.sum()} training and {test.sum()} test images. "
            "Change the protocol's sizes, or use more images."
        )
    return Fold(repeat, number, np.packbits([train, test], axis=1))


def subjects_known(samples: pd.DataFrame) -> bool:
    """Whether every sample has a subject."""
    return bool((samples.subject != "").all())


def copy_groups(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample, the same for copies of one photo."""
    return pd.factorize(samples.copy_group)[0]


def people(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample, the same for the samples of one person.

    Subjects who share a photo count as one person. A sample without a subject counts as a person of its own.
    """
    subjects = pd.factorize(samples.subject)[0]
    unused_numbers = -1 - np.arange(len(samples))
    subjects = np.where(samples.subject == "", unused_numbers, subjects)
    return connected_groups(subjects, samples.copy_group)


def require_folds(count: int) -> None:
    """Refuse a number of folds that is over the limit."""
    if count > MAX_FOLDS:
        raise InputError(
            f"The protocol would make {count:,} folds, over the limit of {MAX_FOLDS:,}. "
            "Use fewer repeats, or protocol=subject_kfold."
        )


@component
class Protocol:
    """The base class of protocols: a scikit-learn splitter that can also read a table of samples.

    A subclass implements `splits`. This class repeats them, and takes the copies of each test image out of training.

    Parameters
    ----------
    seed : int, default=0
        The seed of every random choice.
    """

    seed: int = 0

    task: ClassVar[Literal["classification", "retrieval"]] = "classification"
    follows_splits: ClassVar[bool] = False
    """Whether the protocol decides for itself what a set's own split means."""

    def __repr__(self) -> str:
        settings = ", ".join(f"{setting.name}={getattr(self, setting.name)!r}" for setting in fields(self))
        return f"{type(self).__name__}({settings})"

    @property
    def repeats(self) -> int:
        """The protocol's `n_repeats`, or 1 if it has no such setting."""
        return getattr(self, "n_repeats", 1)

    @property
    def uses_subjects(self) -> bool:
        """Whether the folds depend on the samples' subjects."""
        return True

    def splits(self, samples: pd.DataFrame, random: np.random.RandomState) -> Iterator[Masks]:
        """The training and test masks of each fold of one repeat. Successive repeats share `random`."""
        raise NotImplementedError

    def test_dataset_spec(self) -> Spec | None:
        """The settings of a second dataset, if the protocol tests on one."""
        return None

    def is_own_split(self, samples: pd.DataFrame) -> bool:
        """Whether the one fold is the set's own split."""
        return False

    def trains_on_copies(self, samples: pd.DataFrame) -> bool:
        """Whether a copy of a test image may stay in training."""
        return False

    def folds(self, samples: pd.DataFrame, left_out: Collection[str] = ()) -> list[Fold]:
        """The folds of all repeats, or those of the first repeat alone if every repeat has the same ones.

        `left_out` names the images that were taken from the samples because they are blank or unreadable.
        """
        random = np.random.RandomState(self.seed)
        photos = copy_groups(samples)
        has_copies = photos.max() + 1 < len(samples)
        removes_copies = has_copies and not self.trains_on_copies(samples)
        repeats = []
        for repeat in range(self.repeats):
            folds = []
            for number, (train, test) in enumerate(self.splits(samples, random)):
                require_folds((number + 1) * self.repeats)
                if removes_copies:
                    train = train & ~np.isin(photos, photos[test])
                folds.append(make_fold(repeat, number, train, test))
            repeats.append(folds)
        distinct_repeats = {frozenset(fold.packed.tobytes() for fold in folds) for folds in repeats}
        if len(distinct_repeats) == 1:
            return repeats[0]
        return list(chain.from_iterable(repeats))

    def notes(self, samples: pd.DataFrame, folds: list[Fold]) -> list[Note]:
        """What the user should know about these folds."""
        notes: list[Note] = []
        if self.repeats > 1 and folds[-1].repeat == 0:
            notes.append(IdenticalRepeats(self.repeats))
        has_own_split = "split" in samples and not {TEST, VALIDATION}.isdisjoint(samples["split"])
        if has_own_split and not self.follows_splits:
            notes.append(PooledSplits())
        return notes

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Masks]:
        """Generate the training and test indices of each fold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or a table of samples
            A table needs the columns `label`, `subject` and `copy_group`. Of features, only their number is used.
        y : array-like of shape (n_samples,), optional
            The labels, if `X` is not a table of samples.
        groups : array-like of shape (n_samples,), optional
            The subjects, if `X` is not a table of samples.
        """
        if isinstance(X, pd.DataFrame) and {"label", "subject", "copy_group"} <= set(X):
            samples = X
        elif groups is None and self.uses_subjects:
            raise InputError(f"{type(self).__name__} keeps subjects apart, so pass them as `groups`.")
        else:
            samples = pd.DataFrame(
                {"label": _as_text(y), "subject": _as_text(groups), "copy_group": _as_text(np.arange(len(X)))}
            )
        return ((fold.train, fold.test) for fold in self.folds(samples))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds that `split` gives for the same arguments."""
        return sum(1 for _ in self.split(X, y, groups))


def _as_text(values: Any) -> np.ndarray | str:
    return "" if values is None else np.asarray(values).astype(str)


def each_value(values: np.ndarray) -> Iterator[Masks]:
    """A fold for each distinct value, which tests the samples that have it."""
    distinct = np.unique(values)
    require_folds(len(distinct))
    return ((values != value, values == value) for value in distinct)


def assign_folds(samples: pd.DataFrame, groups: np.ndarray, n_folds: int, random: np.random.RandomState) -> np.ndarray:
    """The number of the fold that tests each sample. A group stays whole, and every class is spread evenly.

    `groups` gives each sample's group, numbered from 0. The groups are placed from the largest to the smallest, those
    of one size in random order. Each goes to the fold that so far has the least of its classes, and among equal folds
    to the smallest. scikit-learn's `StratifiedGroupKFold` is similar, but takes minutes when each image is a group.
    """
    labels = pd.factorize(samples.label, sort=True)[0]
    n_groups = groups.max() + 1
    n_classes = labels.max() + 1
    group_counts = np.zeros((n_groups, n_classes))
    np.add.at(group_counts, (groups, labels), 1)
    class_shares = group_counts / group_counts.sum(axis=0)
    group_sizes = group_counts.sum(axis=1)

    shuffled = random.permutation(n_groups)
    largest_first = shuffled[np.argsort(-group_sizes[shuffled], kind="stable")]

    fold_counts = np.zeros((n_folds, n_classes))
    fold_sizes = np.zeros(n_folds)
    fold_of_group = np.zeros(n_groups, int)
    for group in largest_first:
        overlap = (fold_counts @ class_shares[group]).round(_TIE_DECIMALS)
        fold = np.lexsort((fold_sizes, overlap))[0]
        fold_of_group[group] = fold
        fold_counts[fold] += group_counts[group]
        fold_sizes[fold] += group_sizes[group]
    return fold_of_group[groups]


def assign_subjects_to_folds(
    samples: pd.DataFrame, n_folds: int, random: np.random.RandomState, key: str
) -> np.ndarray:
    """`assign_folds` with each person as a group. `key` names the setting behind `n_folds`, for the error message."""
    groups = people(samples)
    n_people = groups.max() + 1
    if n_folds > n_people:
        units = "subjects" if subjects_known(samples) else "distinct images"
        raise InputError(f"{key}={n_folds} is more than the {n_people} {units}. Set it to {n_people} or fewer.")
    return assign_folds(samples, groups, n_folds, random)
