"""A run in sentences that a paper can quote. `summary` is always the run's metrics."""

from typing import Any

from fer_bench.analysis.titles import option_words
from fer_bench.core.tuning import combinations
from fer_bench.reports.document import percent
from fer_bench.reports.pipeline_prose import pipeline_sentences, tuned_words
from fer_bench.reports.prose import and_list, protocol_prose, stage_prose
from fer_bench.reports.run_text import has_interval, interval_text


def _data_sentence(summary: dict[str, Any], config: dict[str, Any]) -> str:
    sets = [stage_prose("dataset", config["dataset"], stated=["classes", "cropped", "template", "rename", "exclude"])]
    if test_words := option_words("dataset", config["protocol"].get("test_dataset") or ""):
        sets.append(test_words["prose"])
    people = f" of {summary['n_subjects']} people" if summary["n_subjects"] else ""
    classes = summary["classes"]
    return (
        f"We used {summary['n_samples']:,} images{people} from {and_list(sets)}, "
        f"in {len(classes)} classes: {and_list(classes)}."
    )


def _protocol_sentences(summary: dict[str, Any], config: dict[str, Any], version: str) -> list[str]:
    overlap = summary["subject_overlap"]
    if overlap is None:
        people = "The images' people are not known, so the result is not person-independent."
    elif overlap == 0:
        people = "No tested person was in the training set."
    else:
        people = f"For {percent(overlap)}% of the test images the person was also in the training set."
    protocol = protocol_prose(summary, config)
    return [f"We evaluated the method with fer-bench {version} (seed {config['seed']}) by {protocol}.", people]


def _tuning_sentence(summary: dict[str, Any], config: dict[str, Any]) -> str:
    folds = "folds of whole subjects" if summary["n_subjects"] else "folds"
    n_tried = len(combinations(config["tune"], config.get("tune_trials"), config["seed"]))
    return (
        f"Tuned values were chosen among {n_tried} combinations, on up to {config['tune_splits']} {folds} within "
        f"each training set: {tuned_words(config)}."
    )


def _retrieval_sentences(summary: dict[str, Any], config: dict[str, Any]) -> list[str]:
    if config["protocol"].get("include_query"):
        queries = (
            "Each query was among the images retrieved from, and any learned embedding was fitted on all images, "
            "the queries included."
        )
    else:
        left_out = "Each query, its copies and its subject" if summary["n_subjects"] else "Each query and its copies"
        queries = f"{left_out} were left out of the images retrieved from, and of the fit of any learned embedding."
        if summary["n_folds"] > 1:
            queries += f" That embedding was fitted in {summary['n_folds']} folds."
    result = (
        f"By {summary['distance']} distance, the nearest image had the query's class for "
        f"{percent(summary['accuracy'])}% of the {summary['n_predictions']:,} queries ({interval_text(summary)})."
    )
    return [queries, result]


def _classification_sentences(summary: dict[str, Any], config: dict[str, Any]) -> list[str]:
    sentences = []
    if summary["n_folds"] < summary["n_protocol_folds"]:
        sentences.append(f"We ran {summary['n_folds']:,} of its {summary['n_protocol_folds']:,} folds.")
    elif summary["n_folds"] > 1:
        sentences.append(f"That made {summary['n_folds']:,} folds.")
    if config["classifier"].get("name") != "network_scores":
        sentences.append("The classifier and any reducer were fitted on each fold's training images.")
    if approximations := summary.get("approximations"):
        sentences.append(
            f"For the size of the training sets, we used these approximations: {', '.join(approximations)}."
        )
    if config["tune"]:
        sentences.append(_tuning_sentence(summary, config))
    sentences.append(
        f"Accuracy, pooled over {summary['n_predictions']:,} predictions for {summary['n_tested']:,} images, "
        f"was {percent(summary['accuracy'])}% ({interval_text(summary)})."
    )
    if "accuracy_without_copies" in summary:
        sentences.append(
            f"Without the {summary['n_copies_in_training']:,} predictions for images that had a copy in training, "
            f"it was {percent(summary['accuracy_without_copies'])}%."
        )
    return sentences


def methods_paragraph(summary: dict[str, Any], config: dict[str, Any], version: str) -> str:
    """Describe the data, the pipeline, the protocol and the result. `version` is that of fer-bench."""
    task_sentences = _retrieval_sentences if "retrieved" in summary else _classification_sentences
    sentences = [
        _data_sentence(summary, config),
        *pipeline_sentences(summary, config),
        *_protocol_sentences(summary, config, version),
        *task_sentences(summary, config),
    ]
    if has_interval(summary):
        cause = "the differences between subjects" if summary["n_subjects"] else "any copies among them"
        sentences.append(f"The interval is Wilson's score interval over the images, widened for {cause}.")
    return " ".join(sentences)
