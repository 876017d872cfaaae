"""Protocols that follow something the samples carry: an attribute, a split, a file of folds, or their set."""

from collections.abc import Iterator
from dataclasses import field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.settings import Count, Share, component
from fer_bench.core.tables import numbers, read_csv, relative_paths
from fer_bench.protocols.base import Fold, Protocol, Split, copies, each_value, people, require_folds

_NOT_ATTRIBUTES = {"path", "label", "source", "digest", "points", "given", "sidecar", "template", "face"}


@component
class ByAttribute(Protocol):
    """A fold for each value of an attribute, such as gaze, pose or session."""

    attribute: str = "session"

    def splits(self, samples: pd.DataFrame, random: np.random.RandomState) -> Iterator[Split]:
        columns = samples.drop(columns=list(_NOT_ATTRIBUTES), errors="ignore").replace("", np.nan)
        usable = [name for name in columns if columns[name].notna().all() and columns[name].nunique() > 1]
        if (attribute := self.attribute.casefold()) not in usable:
            options = f"Set protocol.attribute to one of: {listing(usable)}" if usable else "Use another protocol"
            raise InputError(f"Every image needs a '{self.attribute}', with two values or more in all. {options}.")
        return each_value(pd.factorize(samples[attribute], sort=True)[0])


@component
class Holdout(Protocol):
    """One split: the set's own if it has one and `test_size` is not given, else that share (a fifth).

    On the set's own split the validation images go unused, and `tested=validation` tests them instead.
    """

    test_size: Share | None = None
    tested: Literal["test", "validation"] = "test"
    by: Literal["subject", "image"] = "subject"
    n_repeats: Count = 1

    keeps_copies_apart = False  # A set's own split is taken as it is; drawn splits keep copies together.

    @property
    def uses_subjects(self) -> bool:
        return self.by == "subject"

    def splits(self, samples: pd.DataFrame, random: np.random.RandomState) -> Iterator[Split]:
        own = samples["split"].fillna("").to_numpy(str) if "split" in samples else np.array([""])
        if self.test_size is None and (own != "").any():
            if len(loose := samples.path[own == ""]):
                raise InputError(
                    f"{len(loose)} images belong to no split, such as {listing(loose, 3)}. Give them one, exclude "
                    "them, or draw a split with protocol.test_size=0.2."
                )
            if missing := {"train", self.tested} - set(own):
                raise InputError(
                    f"The set's own split has no '{missing.pop()}' images. Set protocol.tested=validation, or draw "
                    "a split with protocol.test_size=0.2."
                )
            yield own == "train", own == self.tested
            return
        content = copies(samples)
        groups = people(samples) if self.by == "subject" else content
        # Spread each class evenly along a random order, and test the order's start.
        order = random.permutation(groups.max() + 1)
        label = samples.label.groupby(groups).first().iloc[order]
        along = (label.groupby(label).cumcount() + 0.5) / label.groupby(label).transform("size")
        order = order[np.argsort(along.to_numpy(), kind="stable")]
        reached = np.bincount(groups)[order].cumsum()
        count = int(np.abs(reached - (self.test_size or 0.2) * len(samples)).argmin()) + 1
        test = np.isin(groups, order[:count])
        yield ~np.isin(content, content[test]), test


@component
class FromFile(Protocol):
    """Folds from a CSV with `path`, `fold` and optionally `repeat`, such as a run's `predictions.csv`.

    A fold tests the images listed with it, and trains on all the others.
    """

    path: str | None = None

    def folds(self, samples: pd.DataFrame) -> list[Fold]:
        if not self.path:
            raise InputError("protocol=from_file needs protocol.path: a CSV with the columns path and fold.")
        file = Path(self.path).expanduser()
        file = file / "predictions.csv" if file.is_dir() else file
        table = read_csv(file, ["path", "fold"])
        table["row"] = pd.Index(samples.path).get_indexer(relative_paths(table.path, samples.path))
        if len(strangers := table.path[table.row < 0].unique()):
            raise InputError(
                f"{file} lists {len(strangers)} images that are not among the samples: {listing(strangers, 3)}. "
                "Use the same dataset and filters, and paths relative to its root."
            )
        table["repeat"] = numbers(table["repeat"], file).fillna(0) if "repeat" in table else 0
        numbered = table.fold.str.fullmatch(r"\d+([.,]0*)?").all()
        table["fold"] = numbers(table.fold, file) if numbered else pd.factorize(table.fold)[0]
        groups = table.groupby(["repeat", "fold"]).row
        require_folds(groups.ngroups)
        content, folds = copies(samples), []
        for (repeat, number), rows in groups:
            test = np.isin(np.arange(len(samples)), rows)
            train = ~np.isin(content, content[test])
            folds.append(Fold(int(repeat), int(number), np.packbits([train, test], axis=1)))
        return folds


@component
class CrossDataset(Protocol):
    """Trains on `dataset` and tests on `test_dataset`, over the classes that both have."""

    test_dataset: str | None = None
    test_root: str | None = None
    test_options: dict[str, Any] = field(default_factory=dict)
    """Further `dataset` keys for the test set."""

    def test_spec(self) -> dict[str, Any]:
        if not self.test_dataset:
            raise InputError("protocol=cross_dataset needs a set to test on, as in protocol.test_dataset=jaffe.")
        return {"name": self.test_dataset, "root": self.test_root, "classes": "all", **self.test_options}

    def splits(self, samples: pd.DataFrame, random: np.random.RandomState) -> Iterator[Split]:
        test = (samples["split"] == "test").to_numpy()
        yield ~test, test
