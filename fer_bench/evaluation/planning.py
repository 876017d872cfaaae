"""Settles, before any features exist, how the folds of some experiments will be fitted."""

from dataclasses import dataclass

from fer_bench.evaluation.backend_choice import BackendChoice, choose_backends
from fer_bench.evaluation.memory import folds_at_once
from fer_bench.evaluation.preparation import Setup
from fer_bench.protocols.base import Fold


@dataclass(frozen=True)
class Plan:
    choices: list[list[BackendChoice]]
    """For each experiment, the backend of each of its candidates."""
    folds_at_once: int
    """How many folds fit in memory together."""


def plan_folds(setups: list[Setup], n_samples: int, folds: list[Fold]) -> Plan:
    """The plan for experiments that differ only in their learners. It is refused if not even one fold fits."""
    training_sizes = [fold.n_train for fold in folds]
    choices = [choose_backends(setup, n_samples, training_sizes) for setup in setups]
    all_choices = [choice for own in choices for choice in own]
    all_candidates = [candidate for setup in setups for candidate in setup.candidates]
    at_once = folds_at_once(all_candidates, all_choices, setups[0].variants, n_samples, max(training_sizes))
    return Plan(choices, at_once)
