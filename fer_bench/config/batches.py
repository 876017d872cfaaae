"""Carries out the requests of a sweep in this process. Those that can share their stages run together."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple

from fer_bench.config.requests import Request
from fer_bench.core.blocks import blocks
from fer_bench.core.workers import SharedValues, Workers
from fer_bench.evaluation.result import Result
from fer_bench.evaluation.run import run_experiments
from fer_bench.evaluation.sharing import sharing_key

_MOST_TOGETHER = 128
"""The predictions of jobs that run together are all in memory at once."""

Outcomes = Iterator[tuple[int, Result | Exception]]


def evaluate_all(requests: Mapping[int, Request]) -> Outcomes:
    """Each job's number with its result, or with the error that it raised. The order is not that of the numbers."""
    groups: dict[object, list[int]] = {}
    for number, request in requests.items():
        key = sharing_key(request.experiment) or number, astuple(request.resources)
        groups.setdefault(key, []).append(number)
    shared_values: SharedValues = {}
    for numbers in groups.values():
        for some in blocks(len(numbers), _MOST_TOGETHER):
            yield from _evaluate_together(numbers[some], requests, shared_values)


def _evaluate_together(numbers: list[int], requests: Mapping[int, Request], shared_values: SharedValues) -> Outcomes:
    """After an error the jobs are halved until those at fault stand alone. The cache keeps what was finished."""
    outcomes: list[Result] | list[Exception] | None
    try:
        with Workers(requests[numbers[0]].resources, shared_values) as workers:
            outcomes = run_experiments([requests[number].experiment for number in numbers], workers)
    except Exception as error:
        outcomes = [error] if len(numbers) == 1 else None
    if outcomes is None:
        middle = len(numbers) // 2
        yield from _evaluate_together(numbers[:middle], requests, shared_values)
        yield from _evaluate_together(numbers[middle:], requests, shared_values)
    else:
        yield from zip(numbers, outcomes, strict=True)
