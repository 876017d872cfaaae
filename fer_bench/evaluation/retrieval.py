"""The retrieval task: every image is a query, and the other images are ranked by their distance from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fer_bench.core.blocks import blocks
from fer_bench.core.cache import Arrays
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.notes import Note, QueryIncluded, UnusedClassifier
from fer_bench.core.schema import attributes_of_samples
from fer_bench.core.timing import StageTime
from fer_bench.core.workers import Workers
from fer_bench.evaluation.candidates import Candidate, check_reducer
from fer_bench.evaluation.embedding import RetrievalSettings, embed, is_learned, require_room_for_retrieval
from fer_bench.evaluation.folds import CheckedFolds, protocol_folds
from fer_bench.evaluation.preparation import Setup
from fer_bench.evaluation.task import Outcome, RetrievalFacts, Task
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.features.variants import Variants
from fer_bench.numerics.distances import Metric, distances
from fer_bench.protocols.base import Fold, copy_groups, make_fold, people

_QUERIES_AT_ONCE = 128
_NO_IMAGE = -1
"""Fills a query's list past the last image that it may retrieve."""


@dataclass(frozen=True)
class _Ranker:
    """All that a worker needs to rank the images for any fold's queries."""

    candidate: Candidate
    features: np.ndarray
    labels: np.ndarray
    variants: Variants
    hidden_groups: list[np.ndarray]
    """Numberings of the samples. A query cannot retrieve an image that has its own number in any of them."""
    metric: Metric
    list_length: int

    def rank(self, fold: Fold) -> Arrays:
        """Each query's `nearest` samples, and `n_relevant`, the number of samples of its class that it could find."""
        n_samples = len(self.labels)
        embedded = embed(self.candidate, self.features, self.variants, fold.train, self.labels)
        nearest = []
        n_relevant = []
        for some in blocks(fold.n_test, _QUERIES_AT_ONCE):
            queries = fold.test[some]
            query_rows = embedded[self.variants.test_rows(queries, n_samples)]
            to_samples = distances(query_rows, embedded[:n_samples], self.metric)
            for groups in self.hidden_groups:
                to_samples[groups[queries, None] == groups] = np.inf
            is_visible = np.isfinite(to_samples)
            order = np.argsort(to_samples, kind="stable")[:, : self.list_length]
            nearest.append(np.where(np.take_along_axis(is_visible, order, axis=1), order, _NO_IMAGE))
            n_relevant.append((is_visible & (self.labels[queries, None] == self.labels)).sum(axis=1))
        return {"nearest": np.concatenate(nearest), "n_relevant": np.concatenate(n_relevant)}


class RetrievalTask(Task):
    def __init__(self, setups: list[Setup], workers: Workers) -> None:
        super().__init__(setups, workers)
        (self.setup,) = setups
        self._settings = RetrievalSettings.of(self.setup)
        self._candidate = self.setup.candidates[0]

    def checked_folds(self, samples: Samples) -> CheckedFolds:
        samples.require_two_classes()
        require_room_for_retrieval(self.setup, len(samples))
        folds = self._query_folds(samples)
        n_rows = [fold.n_train * len(self.setup.variants.training) for fold in folds]
        notes = check_reducer(self._candidate.reducer, min(n_rows), max(n_rows), self._candidate.n_features)
        return CheckedFolds(folds, len(folds), notes)

    def _query_folds(self, samples: Samples) -> list[Fold]:
        """Folds whose test samples are the queries, and whose training samples give the embedding, if there is one."""
        everyone = np.ones(len(samples), bool)
        if not is_learned(self._candidate):
            # Nothing is fitted, so these are one fold, cut into batches for the workers.
            batch_of_sample = np.arange(len(samples)) // _QUERIES_AT_ONCE
            return [make_fold(0, 0, everyone, batch_of_sample == batch) for batch in np.unique(batch_of_sample)]
        if self._settings.includes_query:
            return [make_fold(0, 0, everyone, everyone)]
        return protocol_folds(self.setup, samples, self.workers)

    def evaluate(self, samples: Samples, folds: CheckedFolds, features: FeatureStore) -> list[Outcome]:
        nearest, n_relevant = self._rank(samples, folds.folds, features)
        n_retrievable = int((nearest != _NO_IMAGE).sum(axis=1).min())
        list_lengths = sorted({length for length in self._settings.list_lengths if length <= n_retrievable})
        if not list_lengths:
            raise InputError(
                f"A query has only {n_retrievable} images to retrieve from. Lower protocol.n, or add subjects."
            )
        predictions = self._predictions(samples, folds.folds, nearest[:, :n_retrievable], n_relevant)
        facts = RetrievalFacts(self._settings.distance, list_lengths, predictions.fold.nunique())
        return [Outcome(predictions, facts, self._candidate.classifier.embeds, folds.notes + self._notes())]

    def _rank(self, samples: Samples, folds: list[Fold], features: FeatureStore) -> tuple[np.ndarray, np.ndarray]:
        """The nearest samples and the number of relevant ones, for the queries of the folds one after the other."""
        settings = self._settings
        hidden_groups = [] if settings.includes_query else [people(samples.table), copy_groups(samples.table)]
        list_length = max(settings.list_lengths)
        inputs = features.key, self._candidate.key, samples.labels, hidden_groups, settings.metric, list_length
        run_key = key_of("ranks", *inputs)

        def rank_folds(missing: list[int]) -> Iterator[tuple[int, Arrays]]:
            ranker = _Ranker(
                candidate=self._candidate,
                features=features.features(self._candidate.features),
                labels=samples.labels,
                variants=self.setup.variants,
                hidden_groups=hidden_groups,
                metric=settings.metric,
                list_length=list_length,
            )
            with self.workers.runtimes.measure("ranking"):
                yield from self.workers.map(_Ranker.rank, ranker, [folds[index] for index in missing], "queries")

        fetched = self.workers.cache.fetch_all([key_of(run_key, fold.packed) for fold in folds], rank_folds)
        if all(fold.was_cached for fold in fetched):
            self.workers.runtimes.add(StageTime("ranking", cached=True))
        nearest = np.concatenate([fold.arrays["nearest"] for fold in fetched])
        n_relevant = np.concatenate([fold.arrays["n_relevant"] for fold in fetched])
        return nearest, n_relevant

    def _predictions(
        self, samples: Samples, folds: list[Fold], nearest: np.ndarray, n_relevant: np.ndarray
    ) -> pd.DataFrame:
        queries = np.concatenate([fold.test for fold in folds])
        labels = samples.labels
        is_hit = labels[nearest] == labels[queries, None]
        table = samples.table.iloc[queries][["path", "subject", "label"]].reset_index(drop=True)
        table["predicted"] = samples.table.label.to_numpy()[nearest[:, 0]]
        table["repeat"] = 0
        table["fold"] = np.repeat([fold.number for fold in folds], [fold.n_test for fold in folds])
        table["subject_seen"] = int(self._settings.includes_query)
        table["copy_seen"] = int(self._settings.includes_query)
        table["n_relevant"] = n_relevant
        table["hits"] = ["".join(np.where(row, "x", ".")) for row in is_hit]
        if samples.table.copy_group.duplicated().any():
            table["copy_group"] = samples.table.copy_group.to_numpy()[queries]
        return table.join(attributes_of_samples(samples.table).iloc[queries].reset_index(drop=True))

    def _notes(self) -> list[Note]:
        notes: list[Note] = []
        classifier = self._candidate.classifier
        if classifier.predicts and not classifier.embeds:
            notes.append(UnusedClassifier(self._candidate.specs["classifier"]["name"]))
        if self._settings.includes_query:
            notes.append(QueryIncluded(learned_on_queries=is_learned(self._candidate)))
        return notes
