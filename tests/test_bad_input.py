import shlex
from pathlib import Path

import pytest
from helpers import SMALL

S = " ".join(SMALL)
CASES = {
    "jog": "Unknown verb 'jog'",
    "dataset=jaffe": "Name a verb first",
    "list colours": "Unknown group",
    "run dataset jaffe": "not KEY=VALUE",
    "run dataset=jafe": "Did you mean 'jaffe'",
    "run descriptor=sift": "Choose from: arlbp",
    "run experiment=worst": "Unknown experiment",
    "run clasifier=svm": "Unknown setting 'clasifier'",
    "run classifier.c=1": "Unknown setting 'classifier.c'",
    "run +classifier.depth=1": "Unknown setting 'classifier.depth'",
    "run -m descriptor=lbp,gltp descriptor.threshold=5": "no such key",
    "run descriptor=lbp,gltp": "Add -m",
    "run descriptor.grid=[3,4": "Cannot read",
    "run dataset=ckplus": "FER_BENCH_DATA",
    "run dataset.root=.": "has no root",
    "run dataset=jaffe dataset.root=empty": "No labelled images",
    "run dataset=jaffe dataset.root=text.txt": "is a file",
    "run dataset=manifest dataset.root=empty": "is a folder",
    "run dataset=manifest dataset.root=lost.csv": "1 images cannot be read|one class",
    "run dataset=fer2013 dataset.root=unlabelled.csv": "no labels",
    "run dataset=fer2013 dataset.root=ragged.csv": "line 2: pixels",
    "run dataset=folder dataset.root={trees}/corel/.. dataset.subject_pattern=(": "no regular expression",
    "run dataset=fer2013 dataset.root={trees}/fer2013 protocol=person_independent": "28 of 28 have none",
    "run dataset=jaffe dataset.root={trees}/jaffe landmarks=provided": "140 of 140 images have no landmark file",
    "run dataset=jaffe dataset.root={trees}/jaffe dataset.poses=[45]": "have no pose",
    "run dataset=jaffe dataset.root={trees}/jaffe dataset.exclude=[x.png]": "x.png",
    "run dataset=corel dataset.root={trees}/corel crop=face": "crop=none",
    "run dataset=corel dataset.root={trees}/corel descriptor=pixels": "crop.size|one size",
    "run dataset.classes=[anger,boredom]": "boredom",
    "run dataset.classes=[anger]": "one class",
    "run dataset.subjects=[Zoë]": "Zoë",
    "run classifier.C=-1": "greater than 0",
    "run classifier.C=.nan": "classifier.C",
    "run classifier.gamma=scale": "'auto'",
    "run classifier.kernel=poly": "'rbf' or 'linear'",
    f"run {S} protocol=loo classifier.kernel=linear classifier.gamma=1": "does nothing",
    "run descriptor.grid=3": "such as [3,4]",
    "run descriptor.grid=[0,1]": "descriptor.grid",
    f"run {S} descriptor.grid=[99,1]": "75x120",
    f"run {S} descriptor=lgc_ad descriptor.grid=[40,40]": "limit of 1,000,000",
    f"run {S} descriptor=ldsmp descriptor.thresholds=[9,5,1]": "must rise",
    f"run {S} descriptor=joined descriptor.weights=[1]": "1 values for 2 parts",
    "run crop.size=[9000,9000]": "2048",
    "run reducer.n_components=1.5": "reducer.n_components",
    f"run {S} protocol=loo classifier=knn classifier.k=50": "50 is more than the 17",
    f"run {S}": "10 is more than the 6 subjects",
    f"run {S} protocol=kfold protocol.n_repeats=1000000": "limit of 50,000",
    f"run {S} protocol=leave_p_out protocol.p=6": "none of the 6",
    f"run {S} protocol=per_class": "has 6 images",
    f"run {S} protocol=by_attribute protocol.attribute=gaze": "gaze",
    f"run {S} protocol=from_file": "protocol.path",
    f"run {S} protocol=from_file protocol.path=folds.csv": "not among the samples",
    f"run {S} protocol=cross_dataset": "protocol.test_dataset",
    "run tune.classifier.C=[1,2]": "with a plus",
    "run +tune.classifier.C=5": "list of values",
    "run +tune.protocol.n_splits=[2,3]": "cannot be tuned",
    "run +tune.classifier.C=[1,-1]": "greater than 0",
    "run n_jobs=0": "n_jobs",
    "run seed=x": "seed",
    "run engine=turbo": "'auto' or 'plain'",
    "run hydra.run.dir=text.txt/inside": "text.txt",
    "train -m seed=1,2": "Only `fer-bench run` sweeps",
    "train landmarks=provided": "New images",
    "show": "Name the image first",
    "show text.txt": "Cannot read the image",
    "predict": "required",
    "predict lost.ferb a.png": "does not exist",
    "predict text.txt a.png": "not a model",
    "compare empty empty": "not a finished run",
    "compare folds.csv lost.csv": "columns path, predicted",
    "repeat nowhere": "not a run's folder",
    "reproduce smith2020": "Unknown paper",
    "reproduce panchal": "No table could run",
    "reproduce panchal --stand-in jaffe=nothing": "no such set",
}


@pytest.fixture(autouse=True)
def files(isolated):
    Path("empty").mkdir()
    Path("text.txt").write_text("words")
    Path("lost.csv").write_text("path,label\na.png,x\n")
    Path("folds.csv").write_text("path,fold\na.png,0\n")
    Path("unlabelled.csv").write_text("pixels\n1 2 3 4\n")
    Path("ragged.csv").write_text("emotion,pixels\n0,1 2 3\n")


@pytest.mark.parametrize("command", CASES)
def test_one_message_status_two_and_nothing_left_behind(cli, trees, command):
    outcome = cli(*shlex.split(command.replace("{trees}", str(trees))), status=2)
    (message,) = [line for line in outcome.err.splitlines() if not line.startswith("panchal, ")]
    assert any(part in message for part in CASES[command].split("|")), message
    assert not [path for path in Path("outputs").rglob("*") if path.is_file() and path.name != "multirun.yaml"]


def test_what_cannot_fit_in_memory_is_refused_before_any_image_is_read(cli, monkeypatch, own_cache):
    monkeypatch.setenv("FER_BENCH_MEMORY_GB", "0.01")
    monkeypatch.setattr("fer_bench.features.scanning._scan", lambda *_: pytest.fail("An image was scanned."))
    assert "the limit is 0.01 GB" in cli("run", status=2).err


def test_a_cache_that_cannot_be_written(cli, monkeypatch):
    monkeypatch.setenv("FER_BENCH_CACHE", "text.txt")
    assert "FER_BENCH_CACHE" in cli("run", status=2).err
