import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, SMALL, TEMPLATE
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from fer_bench import api
from fer_bench.analysis import metrics
from fer_bench.core.images import encode, read_grey
from fer_bench.core.tables import csv_text
from fer_bench.datasets.synthetic_faces import draw_face
from fer_bench.reports.tables import Table

RUN_FILES = {
    "metrics.json",
    "predictions.csv",
    "confusion.csv",
    "confusion.png",
    "runtimes.csv",
    "report.html",
    "config.yaml",
    "provenance.json",
}


def test_a_bare_run_writes_every_file_to_a_new_dated_folder(cli):
    out = cli("run").out
    cli("run")
    folders = sorted(Path("outputs").glob("????-??-??/??-??-??*"))
    assert [{path.name for path in folder.glob("[!.]*")} for folder in folders] == [RUN_FILES] * 2
    for text in (
        "demo (synthetic)",
        "crop=components descriptor=igltp",
        "95% interval",
        "subject overlap 0%",
        "features",
        str(folders[0]),
    ):
        assert text in out

    table = pd.read_csv(folders[0] / "predictions.csv")
    saved = json.loads((folders[0] / "metrics.json").read_text())
    assert list(table)[:7] == ["path", "subject", "label", "predicted", "repeat", "fold", "score_anger"]
    assert (saved["format"], saved["n_samples"], saved["n_subjects"], saved["n_no_face"]) == (1, 280, 20, 0)
    assert 0.6 < saved["ci95"][0] < saved["accuracy"] < saved["ci95"][1] < 1
    assert saved["macro_f1"] == pytest.approx(sk.f1_score(table.label, table.predicted, average="macro"))
    counts = pd.read_csv(folders[0] / "confusion.csv", index_col=0)
    assert (counts.to_numpy() == sk.confusion_matrix(table.label, table.predicted)).all()
    page = (folders[0] / "report.html").read_text()
    assert "@article{holder2017" in page
    assert set(re.findall(r'(?:src|href)="([^,"]*)', page)) == {"data:image/svg+xml;base64"}


def test_the_means_by_hand():
    table = pd.DataFrame(
        {"path": list("vwxyz"), "subject": list("aaaab"), "label": list("ppqqq"), "predicted": list("ppqpp")}
    )
    table = table.assign(repeat=0, fold=[0, 0, 1, 1, 1], subject_seen=[1, 1, 1, 1, 0], copy_seen=0)
    found = metrics.summarise(table, {"classes": ["p", "q"], "n_subjects": 2})
    names = (
        "accuracy",
        "accuracy_fold_mean",
        "accuracy_subject_mean",
        "balanced_accuracy",
        "subject_overlap",
    )
    assert [found[name] for name in names] == pytest.approx([3 / 5, 2 / 3, 3 / 8, 2 / 3, 4 / 5])
    assert found["ci95"] == [0, 1]  # Two subjects are too few to tell.


def test_poses_get_their_own_accuracy():
    api.run(*QUICK, "dataset.poses=[-45,0]", "crop=psfp", "descriptor=ulbp", out="run")
    assert re.search(r"Poses.*>-45<.*>18<", Path("run/report.html").read_text(), re.DOTALL)


def test_users_text_stays_text(cli):
    labels = {"<b>": "anger", "=1+1": "fear", "a_b% $\\x{$": "surprise"}
    rows = []
    for index, (label, face) in enumerate(list(labels.items()) * 4):
        rows.append((f"@{index}<i>.png", label, f"-s{index // 3}"))
        Path(rows[-1][0]).write_bytes(encode(draw_face(str(index // 3), face).image))
    pd.DataFrame(rows, columns=["path", "label", "subject"]).to_csv("m.csv", index=False)
    cli(
        "run",
        "-m",
        "dataset=manifest",
        "dataset.root=m.csv",
        *TEMPLATE,
        "protocol=loo",
        "descriptor=lbp,hog",
        "hydra.sweep.dir=s",
    )
    cli("report", "s")
    cli("compare", "s", "--names", "<b>", "=a_b%$\\x{$", "--out", "c")
    for page in Path().rglob("*.html"):
        assert not re.search("<b>|<i>", page.read_text())
    for path in [*Path("s").rglob("*.csv"), *Path("c").rglob("*.csv")]:
        assert not re.search(r"(^|,)\"?([=@]|-s)", path.read_text(), re.MULTILINE)
    assert "&lt;b&gt;" in Path("s/0/report.html").read_text()
    assert r"=a\_b\%\$\textbackslash{}x\{\$" in Path("c/accuracy.tex").read_text()
    assert set(api.load_run("s/0").predictions.label) == set(labels)


def test_table_forms():
    table = Table(pd.DataFrame({"name": ["a|<b>"], "n": ["1.5"]}), number_columns=["n"])
    assert table.markdown() == "| name | n |\n| --- | --: |\n| a\\|\\<b\\> | 1.5 |\n"
    assert table.latex().splitlines()[::4] == [
        r"\begin{tabular}{lr}",
        r"a\textbar{}\textless{}b\textgreater{} & 1.5 \\",
    ]


def test_alignment_follows_what_a_column_is_and_not_how_its_cells_begin():
    cells = pd.DataFrame({"method": ["3x3 LBP", "not ours"], "images": [7, 12], "time": ["about 1 s", "2 s"]})
    assert Table(cells, number_columns=["time"]).text().splitlines() == [
        "method    images       time",
        "3x3 LBP        7  about 1 s",
        "not ours      12        2 s",
    ]


def test_a_folder_is_reused_only_by_the_same_experiment(cli):
    cli("run", *QUICK, "hydra.run.dir=r")
    cli("run", *QUICK, "hydra.run.dir=r", "n_jobs=1")
    assert "overwrite=true" in cli("run", *QUICK, "hydra.run.dir=r", "seed=1", status=2).err
    assert api.load_run("r").config["seed"] == 0
    cli("run", *QUICK, "hydra.run.dir=r", "seed=1", "overwrite=true")
    assert api.load_run("r").config["seed"] == 1


def test_a_run_repeats_from_its_folder(cli):
    cli("run", *QUICK, "seed=3", "+tune.classifier.C=[1,10]", "hydra.run.dir=r")
    assert "18 of 18 predictions are as before" in cli("repeat", "r", "--out", "again").out
    assert Path("again/predictions.csv").read_bytes() == Path("r/predictions.csv").read_bytes()


def test_extract(cli):
    cli("extract", *SMALL, "descriptor=ulbp", "hydra.run.dir=f")
    with np.load("f/features.npz") as saved:
        shapes = {name: saved[name].shape for name in saved}
    assert shapes == {
        "features": (18, 42 * 59),
        "labels": (18,),
        "subjects": (18,),
        "paths": (18,),
        "landmarks": (18, 68, 2),
        "head_angles": (18, 3),
    }


def test_check_names_each_kind_of_problem(cli, trees):
    Path("j").mkdir()
    for path in sorted((trees / "jaffe").iterdir())[:20]:
        Path("j", path.name).write_bytes(path.read_bytes())
    Path("j/AA.AN1.1.tiff").write_bytes(b"broken")
    Path("j/AA.AN2.2.tiff").write_bytes(encode(np.tile(np.arange(64, dtype=np.uint8) * 4, (64, 1))))
    Path("j/AA.FE1.5.tiff").write_bytes(encode(np.zeros((64, 64), np.uint8)))
    for name in ("AA.AN3.999.tiff", "photo.png", "README"):
        Path("j", name).write_bytes(Path("j/AA.DI1.3.tiff").read_bytes())
    out = cli("check", "dataset=jaffe", "dataset.root=j", "landmarks=haar", "hydra.run.dir=c").out
    for text in (
        "(not images): 1: README",
        "no pattern: 1: photo.png",
        "unreadable: 1: AA.AN1.1",
        "blank: 1: AA.FE1.5",
        "duplicates: 1",
        "no face: 1: AA.AN2.2",
        "official set: 10",
    ):
        assert text in out
    assert read_grey(Path("c/sheet.png")).shape[0] > 800


def test_check_notices_cameras_that_face_the_other_way(cli, trees, yunet):
    words = (
        "check",
        "dataset=rafd",
        f"dataset.root={trees / 'rafd'}",
        "landmarks=yunet",
        "dataset.gaze=left",
        "sheet_tiles=5",
    )
    assert "other way" not in cli(*words).out
    assert "other way" in cli(*words, "dataset.camera_yaw=[-90,-45,0,45,90]").out


@pytest.mark.parametrize("method", ["descriptor=igltp", "experiment=best", "experiment=psfp_hog"])
def test_show(cli, trees, method, request):
    if method == "experiment=best":
        request.getfixturevalue("mesh")
    cli("show", trees / "jaffe/AA.AN1.1.tiff", "landmarks=haar", method, "hydra.run.dir=s")
    assert read_grey(Path("s/stages.png")).std() > 30


@given(
    st.lists(
        st.tuples(st.floats(), st.none() | st.integers(0, 99), st.booleans(), st.none() | st.text('ab ,"\n.7')),
        max_size=5,
    )
)
def test_tables_are_written_as_pandas_writes_them(rows):
    table = pd.DataFrame(rows, columns=["float", "count", "flag", "te,xt"]).astype({"float": float, "count": "Int64"})
    assert csv_text(table) == table.to_csv(index=False, lineterminator="\n", float_format="%.7g")
