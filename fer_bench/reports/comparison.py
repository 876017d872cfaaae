"""Paired tests between runs, with subjects as the units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.labels import canonical
from fer_bench.core.tables import posix_paths, read_csv, write_csv
from fer_bench.reports import figures
from fer_bench.reports.document import Caution, Picture, Section, Table, interval, percent, write_html
from fer_bench.reports.metrics import ratio_interval, tally
from fer_bench.reports.run_folder import FINISHED, Run, load_run
from fer_bench.reports.run_report import overlap_text

_SIGN_FLIPS = 20_000
_ALL_PAIRS_UP_TO = 6


@dataclass
class Entrant:
    name: str
    predictions: pd.DataFrame
    run: Run | None = None
    """None for another tool's predictions."""


def _entrants(path: Path) -> list[Entrant]:
    """A run's folder, a sweep's folder, or a CSV of `path` and `predicted`."""
    if path.is_file():
        table = read_csv(path, ["path", "predicted"])
        labels = {name: table[name].map(canonical) for name in ("label", "predicted") if name in table}
        return [Entrant(str(path), table.assign(path=posix_paths(table.path), **labels))]
    if (path / "summary.csv").is_file() and not (path / FINISHED).exists():
        summary = read_csv(path / "summary.csv", ["status", "folder"])
        keys = list(summary.columns[: summary.columns.get_loc("accuracy")])
        jobs = summary[summary.status == "ok"].to_dict("records")
        runs = [load_run(path / job["folder"]) for job in jobs]
        names = [
            " ".join(job[key] if "." not in key else f"{key.split('.')[-1]}={job[key]}" for key in keys) for job in jobs
        ]
        return [Entrant(name or str(run.folder), run.predictions, run) for name, run in zip(names, runs, strict=True)]
    run = load_run(path)
    return [Entrant(str(path), run.predictions, run)]


def _align(entrants: list[Entrant]) -> None:
    """Refuse different samples, and give other tools' predictions the labels and subjects that they lack."""
    first = next((e for e in entrants if e.run), None) or next((e for e in entrants if "label" in e.predictions), None)
    if first is None:
        raise InputError("None of these files has a 'label' column. Add one, or compare them with a run's folder.")
    truth = (
        first.predictions.assign(subject=first.predictions.get("subject", "")).drop_duplicates("path").set_index("path")
    )
    for entrant in entrants:
        table, reason = entrant.predictions, ""
        if odd := sorted(set(table.path) ^ set(truth.index)):
            reason = f"{len(odd)} images are in only one, such as {listing(odd, 3)}"
        elif "label" in table and (table.label.to_numpy() != truth.label[table.path].to_numpy()).any():
            reason = "their labels differ"
        elif entrant.run and first.run and entrant.run.metrics["fingerprint"] != first.run.metrics["fingerprint"]:
            reason = "the images' content, subjects or landmark files differ"
        if reason:
            raise InputError(
                f"{first.name} and {entrant.name} did not test the same samples: {reason}. Run both on the same data."
            )
        classes = set(first.run.metrics["classes"] if first.run else truth.label)
        if strange := sorted(set(table.predicted) - classes):
            raise InputError(
                f"{entrant.name} predicts {listing(strange)}. Use the class names {listing(sorted(classes))}."
            )
        entrant.predictions = table.assign(
            **{name: truth[name][table.path].to_numpy() for name in ("label", "subject")}
        )


def _names(entrants: list[Entrant]) -> list[str]:
    """Lone runs are called by the stages in which they differ, if that tells them apart."""
    lone = [e for e in entrants if e.run and e.name == str(e.run.folder)]
    stages = [re.findall(r"\w+=(\w+(?:\(.*?\))?)(?= |$)", e.run.metrics["pipeline"]) for e in lone if e.run]
    common = set.intersection(*map(set, stages)) if stages else set()
    short = {e.name: " ".join(s for s in own if s not in common) for e, own in zip(lone, stages, strict=True)}
    distinct = len(set(short.values()) - {""}) == len(short)
    return [short.get(e.name, e.name) if distinct else e.name for e in entrants]


def sign_flip_p(differences: np.ndarray) -> float:
    """Two-sided: how often random signs give a sum as far from zero. Exact for up to 14 non-zero values."""
    values = differences[abs(differences) > 1e-12]
    observed = abs(values.sum()) - 1e-9
    if 2 ** len(values) <= _SIGN_FLIPS:
        signs = 1 - 2 * (np.arange(2 ** len(values))[:, None] >> np.arange(len(values)) & 1)
        return float((abs(signs @ values) >= observed).mean())
    sizes, counts = np.unique(abs(values), return_counts=True)
    positives = np.random.RandomState(0).binomial(counts, 0.5, (_SIGN_FLIPS, len(sizes)))
    return float(((abs((2 * positives - counts) @ sizes) >= observed).sum() + 1) / (_SIGN_FLIPS + 1))


def holm(p: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def _units(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each subject's images and how many are right. An image that is tested several times counts once."""
    right = (predictions.label == predictions.predicted).groupby(predictions.path).transform("mean")
    return tally(predictions.drop_duplicates("path"), right)


@dataclass
class Comparison:
    scores: pd.DataFrame
    """A row for each run, the most accurate first."""
    pairs: pd.DataFrame
    notes: list[str]


def compare(paths: Sequence[Path | str], names: Sequence[str] | None = None) -> Comparison:
    """All pairs of up to six runs; of more, the most accurate against each of the others."""
    entrants = [entrant for path in paths for entrant in _entrants(Path(path))]
    if len(entrants) < 2:
        raise InputError("compare needs two runs or more: run folders, a sweep's folder, or CSV files of predictions.")
    _align(entrants)
    if names and len(names) != len(entrants):
        raise InputError(f"There are {len(names)} names for {len(entrants)} runs. Give one a run.")
    names = names or _names(entrants)
    names = [f"{name} ({i + 1})" if names.count(name) > 1 else name for i, name in enumerate(names)]
    units = [_units(entrant.predictions) for entrant in entrants]
    sizes = units[0].tested.to_numpy()
    if len(sizes) < 2:
        raise InputError("Only one subject was tested, so there is nothing to pair. Use a protocol that tests more.")
    rows = []
    for name, entrant, unit in zip(names, entrants, units, strict=True):
        low, high = ratio_interval(unit.right.to_numpy(), sizes)
        row = {"run": name, "accuracy": unit.right.sum() / sizes.sum(), "ci95_low": low, "ci95_high": high}
        facts = entrant.run.metrics if entrant.run else {}
        rows.append(
            row
            | {
                "subject_overlap": facts.get("subject_overlap"),
                "pipeline": facts.get("pipeline", "another tool"),
            }
        )
    scores = pd.DataFrame(rows).sort_values("accuracy", ascending=False, kind="stable")

    order, rows = list(scores.index), []
    for a, b in combinations(order, 2) if len(order) <= _ALL_PAIRS_UP_TO else [(order[0], b) for b in order[1:]]:
        gains = (units[a].right - units[b].right).to_numpy(float)
        low, high = ratio_interval(gains, sizes)
        spread = (gains / sizes).std(ddof=1)
        row = {
            "a": names[a],
            "b": names[b],
            "difference": gains.sum() / sizes.sum(),
            "ci95_low": low,
            "ci95_high": high,
        }
        rows.append(
            row
            | {
                "effect_size": (gains / sizes).mean() / spread if spread > 1e-12 else np.nan,
                "p": sign_flip_p(gains),
            }
        )
    pairs = pd.DataFrame(rows)
    return Comparison(
        scores.reset_index(drop=True),
        pairs.assign(p_holm=holm(pairs.p.to_numpy())),
        _notes(entrants, len(sizes)),
    )


def _notes(entrants: list[Entrant], n_units: int) -> list[str]:
    runs = [entrant.run for entrant in entrants if entrant.run]
    units = "subjects" if (entrants[0].predictions.subject != "").all() else "images, as subjects are unknown"
    notes = [f"Paired over {n_units} {units}: sign-flip test, bootstrap interval, Cohen's d of the differences."]
    if any(run.metrics["synthetic"] for run in runs):
        notes.append("Synthetic data: these figures say nothing about real faces.")
    if (
        len(
            {
                frozenset(zip(run.predictions.path, run.predictions["repeat"], run.predictions.fold, strict=True))
                for run in runs
            }
        )
        > 1
    ):
        notes.append("The runs used different folds, so a difference may come from the protocol or the seed.")
    if overlapping := [run for run in runs if run.metrics["subject_overlap"]]:
        notes.append(f"{len(overlapping)} runs have {overlap_text(overlapping[0].metrics)}.")
    return notes


def write_comparison(comparison: Comparison, folder: Path) -> list[Section]:
    """Write the tables, the figure and the page. Returns what the terminal should show."""
    scores, pairs = comparison.scores, comparison.pairs

    def bounds(table: pd.DataFrame) -> list[list[float]]:
        return table[["ci95_low", "ci95_high"]].to_numpy().tolist()

    def p_text(p: float) -> str:
        return "<0.001" if p < 0.001 else f"{p:.3f}"

    ranking = pd.DataFrame({"run": scores.run, "accuracy (%)": scores.accuracy.map(percent)})
    ranking["95% interval"] = list(map(interval, bounds(scores)))
    ranking["subject overlap (%)"] = scores.subject_overlap.map(percent)
    tests = pd.DataFrame({"A": pairs.a, "B": pairs.b, "A - B (points)": pairs.difference.map(percent)})
    tests["95% interval"] = list(map(interval, bounds(pairs)))
    tests["effect size"] = pairs.effect_size.map(lambda d: "-" if np.isnan(d) else f"{d:.2f}")
    tests["p"], tests["p (Holm)"] = pairs.p.map(p_text), pairs.p_holm.map(p_text)
    for name, cells, numbers in (("accuracy", ranking, scores), ("comparison", tests, pairs)):
        Table(cells).export(folder / name, csv=False)
        write_csv(numbers, folder / f"{name}.csv")
    chart = figures.interval_chart(
        scores.run.tolist(),
        (100 * scores.accuracy).tolist(),
        (100 * np.array(bounds(scores))).tolist(),
        "accuracy (%)",
    )
    figures.save(chart, folder / "accuracy")
    sections = [
        Section(
            "Accuracy",
            [
                Table(ranking.assign(pipeline=scores.pipeline)),
                Picture(figures.render(chart, "svg"), "With 95% intervals"),
            ],
        ),
        Section("Paired differences", [Table(tests), comparison.notes[0], *map(Caution, comparison.notes[1:])]),
    ]
    write_html("fer-bench comparison", sections, folder / "report.html")
    return sections
