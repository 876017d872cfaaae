"""Each verb's arguments, help and examples. Nothing heavy is imported here, so that help appears at once."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from fer_bench.config.options import GROUPS

Arguments = dict[str, dict[str, Any]]
"""The keywords of `ArgumentParser.add_argument`, under an argument's names with spaces between them."""


@dataclass(frozen=True)
class Verb:
    usage: str
    """The main arguments, for the list of verbs."""
    summary: str
    description: str
    examples: list[str]
    """Each is the rest of a command after the verb."""
    arguments: Arguments = field(default_factory=dict)
    takes_overrides: bool = False
    """Whether Hydra reads the command line. `arguments` then serve only the help."""


def count(text: str) -> int:
    """A whole number from 1. argparse names this function when it refuses a value."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


_OUT: Arguments = {"--out": {"type": Path, "metavar": "DIR", "help": "where to write; default: a new dated folder"}}
_CONFIG_DIR: Arguments = {
    "--config-dir -cd": {
        "type": Path,
        "metavar": "DIR",
        "help": "a folder of your own options, such as DIR/descriptor/NAME.yaml",
    }
}
_PLUGIN: Arguments = {
    "--plugin": {
        "type": Path,
        "action": "append",
        "default": [],
        "metavar": "FILE",
        "help": "a file of your own code that was used; it is run only if you name it",
    }
}
_ROOT: Arguments = {"--root": {"metavar": "PATH", "help": "where the dataset lies now"}}
_STYLE: Arguments = {"--style": {"metavar": "STYLE", "help": "a matplotlib style's name, or an .mplstyle file"}}
_IMAGE: Arguments = {"image": {"metavar": "IMAGE", "help": "an image file; it must come first"}}
_OVERRIDES: Arguments = {
    "overrides": {
        "nargs": "*",
        "metavar": "KEY=VALUE",
        "help": "an option, as in dataset=jaffe, or a setting, as in classifier.C=10; `fer-bench list` shows the "
        "options. Files go to a new dated folder, or to hydra.run.dir=DIR",
    },
    **_CONFIG_DIR,
    "--cfg": {"metavar": "job", "help": "print every setting, and run nothing"},
    "--hydra-help": {"action": "store_true", "help": "list Hydra's other flags, which work too"},
}

VERBS = {
    "run": Verb(
        usage="[-m] [KEY=VALUE...]",
        summary="run an experiment; with -m, a sweep",
        description="Train and test a pipeline on the folds of a protocol, and print its accuracy and confusion "
        "matrix. It writes metrics.json, predictions.csv, confusion.csv, runtimes.csv, config.yaml and report.html. "
        "A sweep writes summary.csv to hydra.sweep.dir, and a folder for each job with all these files but the page.",
        examples=[
            "dataset=jaffe descriptor=lbp protocol=person_independent",
            "dataset=ckplus '+tune.classifier.C=[1,10,100]' hydra.run.dir=outputs/tuned",
            "-m dataset=jaffe descriptor=lbp,gltp,hog classifier=svm,ridge",
        ],
        arguments={
            "-m --multirun": {"action": "store_true", "help": "run every combination of comma-separated values"},
            **_OVERRIDES,
        },
        takes_overrides=True,
    ),
    "list": Verb(
        usage="[GROUP]",
        summary="show the options of each group",
        description="Print the name and description of each option. It writes no files.",
        examples=["", "descriptor --config-dir examples"],
        arguments={"group": {"nargs": "?", "metavar": "GROUP", "help": ", ".join(GROUPS)}, **_CONFIG_DIR},
    ),
    "check": Verb(
        usage="[KEY=VALUE...]",
        summary="show what a dataset holds and lacks, and draw its crops",
        description="Count a dataset's classes, subjects and poses, and list its unreadable files, copies and images "
        "without a face. It writes samples.csv, problems.csv and sheet.png, a contact sheet of the crops.",
        examples=["dataset=jaffe", "dataset=folder dataset.root=faces crop=face sheet_tiles=100"],
        arguments=_OVERRIDES,
        takes_overrides=True,
    ),
    "show": Verb(
        usage="IMAGE [KEY=VALUE...]",
        summary="picture each stage for one image",
        description="Draw one image's landmarks, crop, code maps and features. It writes stages.png and stages.pdf.",
        examples=["photo.jpg", "photo.jpg descriptor=lbp crop=face"],
        arguments=_IMAGE | _OVERRIDES,
        takes_overrides=True,
    ),
    "extract": Verb(
        usage="[KEY=VALUE...]",
        summary="write features.npz",
        description="Compute the features of every image, before any reducer. It writes features.npz, with the "
        "arrays features, labels, subjects and paths.",
        examples=["dataset=jaffe descriptor=hog hydra.run.dir=outputs/hog"],
        arguments=_OVERRIDES,
        takes_overrides=True,
    ),
    "compare": Verb(
        usage="RUN...",
        summary="write a paper's tables from runs, and test their differences",
        description="Arrange runs by method and dataset, and test whether accuracies on the same images differ, with "
        "subjects as the units. It writes the main table, the runtime table and with --baseline the ablation, each as "
        "LaTeX, Markdown and CSV. It also writes every pair's test, a chart, and report.html.",
        examples=["outputs/sweep --baseline LBP", "outputs/lbp theirs.csv --names LBP Theirs --out outputs/table"],
        arguments={
            "runs": {
                "nargs": "+",
                "metavar": "RUN",
                "help": "a run's or a sweep's folder, a folder of those, or a CSV file with path and predicted",
            },
            "--names": {"nargs": "+", "metavar": "NAME", "help": "what to call the methods, or else the runs"},
            "--baseline": {
                "metavar": "NAME",
                "help": "test each method against this one: its name in the table, its option, or its folder",
            },
            "--spread": {
                "choices": ["se", "subjects", "folds"],
                "default": "se",
                "help": "the standard error (the default), or the standard deviation of the subjects or the folds",
            },
            **_STYLE,
            **_OUT,
        },
    ),
    "report": Verb(
        usage="RUN...",
        summary="draw the page of a sweep's job, or of all its jobs",
        description="Write report.html and confusion.png into the folder of a finished run. A single run has them "
        "already. The jobs of a sweep get them only from this command, or with job_pages=true.",
        examples=["outputs/sweep/3", "outputs/sweep"],
        arguments={"runs": {"type": Path, "nargs": "+", "metavar": "RUN", "help": "a run's or a sweep's folder"}},
    ),
    "figures": Verb(
        usage="RUN",
        summary="draw a run or a sweep for print, with its methods paragraph",
        description="Draw charts for one column of a paper, as PDF and PNG. A run gives confusion, roc and det, with "
        "methods.tex and references.bib. A sweep gives curves and heat_map.",
        examples=["outputs/lbp --out paper", "outputs/sweep --style grayscale"],
        arguments={"run": {"type": Path, "metavar": "RUN", "help": "a run's or a sweep's folder"}, **_STYLE, **_OUT},
    ),
    "errors": Verb(
        usage="RUN",
        summary="show where a run goes wrong, with its faces",
        description="Show accuracy by person and by attribute, the worst errors, likely mislabels, and the regions of "
        "the face that matter. It needs the run's dataset. It writes report.html, which holds faces, with groups.csv, "
        "errors.csv, mislabels.csv and the figure occlusion.",
        examples=["outputs/lbp --out outputs/errors"],
        arguments={
            "run": {"type": Path, "metavar": "RUN", "help": "a finished run's folder"},
            "--tiles": {"type": count, "default": 24, "metavar": "N", "help": "faces in a gallery; default: 24"},
            "--no-occlusion": {"action": "store_true", "help": "leave out the map, which fits the pipeline again"},
            **_ROOT,
            **_PLUGIN,
            **_OUT,
        },
    ),
    "runs": Verb(
        usage="[FOLDER] [KEY=VALUE...]",
        summary="list earlier runs, or show what differs between two",
        description="List the runs and the sweeps' jobs below a folder, by default outputs. It writes no files.",
        examples=["", "dataset=jaffe 'descriptor=*lbp,hog' --sort accuracy", "--diff outputs/lbp outputs/hog"],
        arguments={
            "words": {
                "nargs": "*",
                "metavar": "FOLDER|KEY=VALUE",
                "help": "where to look, and settings that a run must have; a value may have commas and stars",
            },
            "--sort": {
                "choices": ["date", "accuracy", "dataset", "pipeline", "folder"],
                "default": "date",
                "help": "default: date, the newest first",
            },
            "--since": {"type": date.fromisoformat, "metavar": "YYYY-MM-DD", "help": "only runs from this day on"},
            "--limit": {"type": count, "metavar": "N", "help": "only the first N"},
            "--csv": {"action": "store_true", "help": "print CSV"},
            "--diff": {"type": Path, "nargs": 2, "metavar": "RUN", "help": "show what differs between two runs"},
        },
    ),
    "reproduce": Verb(
        usage="[PAPER...]",
        summary="set the papers' tables beside ours, and test their claims",
        description="Run the experiments of the papers' tables on the datasets in FER_BENCH_DATA. It writes a report "
        "that has the published figures beside ours, and claims.csv, with a verdict on each claim.",
        examples=["quick --check", "holder2017 --table 'Table 1'", "panchal --stand-in jaffe=demo"],
        arguments={
            "papers": {
                "nargs": "*",
                "metavar": "PAPER",
                "help": "a name from `fer-bench list paper`, or a YAML file; default: all but quick",
            },
            "--stand-in": {
                "action": "append",
                "default": [],
                "metavar": "DATA=SET",
                "help": "for a paper's DATA use SET: a dataset, a folder, or DATASET:FOLDER",
            },
            "--table": {"action": "append", "metavar": "ID", "help": "only this table or claim, such as 'Table 1'"},
            "--no-networks": {"action": "store_true", "help": "leave out the tables that train neural networks"},
            "--check": {"action": "store_true", "help": "fail unless every value matches its pin; times are left out"},
            "--pin": {"action": "store_true", "help": "record the values in the --pins file"},
            "--pins": {
                "type": Path,
                "default": Path("fer-bench-pins.json"),
                "metavar": "FILE",
                "help": "your own pins; default: %(default)s",
            },
            "--n-jobs": {"default": "-1", "metavar": "N", "help": "default: all cores"},
            **_CONFIG_DIR,
            **_OUT,
        },
    ),
    "repeat": Verb(
        usage="RUN",
        summary="run a finished experiment again",
        description="Run a folder's experiment again without the cache, and write a new run folder. The exit status "
        "is 1 if the data or any prediction differs.",
        examples=["outputs/lbp", "outputs/contrast --root /data/jaffe --plugin contrast.py"],
        arguments={
            "run": {"type": Path, "metavar": "RUN", "help": "a finished run's folder"},
            **_ROOT,
            **_PLUGIN,
            **_OUT,
        },
    ),
    "train": Verb(
        usage="[KEY=VALUE...]",
        summary="fit the pipeline and write model.ferb",
        description="Fit a pipeline on a whole dataset, or on its training split if it has one. It prints the "
        "accuracy on held-out people, and writes model.ferb for `fer-bench predict`.",
        examples=["dataset=kdef experiment=best hydra.run.dir=outputs/model"],
        arguments=_OVERRIDES,
        takes_overrides=True,
    ),
    "predict": Verb(
        usage="MODEL IMAGE...",
        summary="classify the faces in images or videos; CSV on standard output",
        description="Classify faces with a trained model. It prints a CSV table with a row for each face: its class, "
        "scores, box, pose and calibrated probabilities. An image without a face gets a row without a class. It "
        "writes files only with --draw.",
        examples=["outputs/model/model.ferb photo.jpg", "outputs/model/model.ferb photos --draw outputs/drawn"],
        arguments={
            "model": {"type": Path, "metavar": "MODEL", "help": "a model.ferb from `fer-bench train`"},
            "images": {"type": Path, "nargs": "+", "metavar": "IMAGE", "help": "images, videos or folders"},
            "--largest": {"action": "store_true", "help": "only the largest face of each image"},
            "--every": {"type": count, "default": 1, "metavar": "N", "help": "only every N-th frame of a video"},
            "--draw": {"type": Path, "metavar": "DIR", "help": "write each input here, with its results drawn on it"},
            **_PLUGIN,
        },
    ),
    "retrieve": Verb(
        usage="IMAGE [KEY=VALUE...]",
        summary="list and picture the dataset's nearest images",
        description="Find the images of a dataset whose features are nearest to those of IMAGE. protocol.n says how "
        "many, 10 by default. It writes nearest.csv and nearest.png.",
        examples=["photo.jpg dataset=jaffe descriptor=lbp protocol.n=5"],
        arguments=_IMAGE | _OVERRIDES,
        takes_overrides=True,
    ),
    "cache": Verb(
        usage="[clear]",
        summary="show the cache's size, or empty it",
        description="Print the folder and the size of the cache of faces, features and folds. FER_BENCH_CACHE sets "
        "the folder.",
        examples=["", "clear"],
        arguments={"action": {"nargs": "?", "choices": ["clear"], "help": "delete every entry"}},
    ),
}
