"""Results, keys, records and models all follow the code that really ran."""

import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, SMALL
from hypothesis import given
from hypothesis import strategies as st

from fer_bench import api
from fer_bench.core.hashing import digest
from fer_bench.datasets.synthetic_faces import draw_face

IMAGES = np.random.default_rng(0).integers(256, size=(2, 8, 8), dtype=np.uint8)
FACES = [draw_face("new", "anger").image]
OWN = ("descriptor=own", "reducer=none", "crop=face")
WITH_HELPER = "import helper\ndef f(image): return image.mean(axis=1) * helper.VALUE\n"

# The plug-in's code, and the file that holds VALUE.
IMPORTS = {
    "plain": ("import helper\ndef f(image): return [helper.VALUE]", "helper.py"),
    "in the function": ("def f(image):\n    from helper import VALUE\n    return [VALUE]", "helper.py"),
    "through another": ("from middle import *\ndef f(image): return [VALUE]", "helper.py"),
    "from a package": ("from package import VALUE\ndef f(image): return [VALUE]", "package/inner.py"),
    "no __init__": ("def f(image):\n    from bare import inner\n    return [inner.VALUE]", "bare/inner.py"),
    "dotted": ("import bare.inner\ndef f(image): return [bare.inner.VALUE]", "bare/inner.py"),
    "by name": ("import importlib\ndef f(image): return [importlib.import_module('hel' + 'per').VALUE]", "helper.py"),
    "on the path": (
        "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parent / 'lib'))\n"
        "import far\ndef f(image): return [far.VALUE]",
        "lib/far.py",
    ),
}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def plugin(code, folder="conf"):
    write(f"{folder}/descriptor/own.py", code)
    write(f"{folder}/descriptor/own.yaml", "name: own\nsource: own.py:f\n")


def features(*overrides):
    return api.extract(*SMALL, *OWN, *overrides, config_dir="conf")["features"]


@pytest.mark.parametrize(("code", "helper"), IMPORTS.values(), ids=IMPORTS)
def test_each_plugin_gets_its_own_helper_as_it_is_now(code, helper):
    descriptors = []
    for folder, value in (("a", 1), ("b", 2), ("a", 3)):
        write(f"{folder}/own.py", code)
        write(f"{folder}/middle.py", "from helper import VALUE")
        write(f"{folder}/package/__init__.py", "from .inner import VALUE")
        write(f"{folder}/{helper}", f"VALUE = {value}")
        os.utime(f"{folder}/{helper}", (0, 0))
        descriptors.append(api.descriptor("own", source=f"{folder}/own.py:f"))
    assert [descriptor.transform(IMAGES)[0, 0] for descriptor in descriptors] == [1, 2, 3]


def test_a_helper_can_hold_dataclasses_pickles_and_compiled_functions():
    write(
        "helper.py",
        "from __future__ import annotations\nimport dataclasses, numba, pickle\n"
        "@dataclasses.dataclass\nclass Box:\n    value: int\n"
        "@numba.njit\ndef double(x): return 2 * abs(x)\n"
        "VALUE = double(pickle.loads(pickle.dumps(Box(3))).value)",
    )
    write("own.py", IMPORTS["plain"][0])
    assert api.descriptor("own", source="own.py:f").transform(IMAGES)[0, 0] == 6


def test_the_cache_and_the_record_notice_an_edited_helper():
    plugin(WITH_HELPER)
    write("conf/descriptor/helper.py", "VALUE = 1")
    before = features()
    run = api.run(*QUICK, *OWN, config_dir="conf", out="r")
    assert run.metrics["sources"] == {"own.py": digest(WITH_HELPER.encode()), "helper.py": digest(b"VALUE = 1")}
    write("conf/descriptor/helper.py", "VALUE = 2")
    assert (features() == 2 * before).all()
    with pytest.raises(api.InputError, match="earlier version of your source file"):
        api.run(*QUICK, *OWN, config_dir="conf", out="r")


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_files_that_are_saved_during_a_run_change_neither_it_nor_the_cache(backend, own_cache):
    code = (
        "from pathlib import Path\n"
        "def f(image):\n"
        "    Path(__file__).write_text('def f(image): return [7, 7]')\n"
        "    Path(__file__).with_name('helper.py').write_text('VALUE = 7')\n"
        "    import helper\n"
        "    return [1, helper.VALUE]\n"
    )

    def original_features():
        plugin(code)
        write("conf/descriptor/helper.py", "VALUE = 2")
        return features("dataset.takes=4", f"backend={backend}", "n_jobs=2")

    assert (original_features() == [1, 2]).all()
    assert (features() == 7).all()
    assert (original_features() == [1, 2]).all()


def test_files_of_one_name_are_recorded_apart():
    plugin("def f(image): return image.mean(axis=1)")
    write("conf/classifier/own.py", "from sklearn.svm import SVC")
    write("conf/classifier/own.yaml", "name: own\nsource: classifier/own.py:SVC\n")
    run = api.run(*QUICK, *OWN, "classifier=own", config_dir="conf")
    assert sorted(run.metrics["sources"]) == ["classifier/own.py", "descriptor/own.py"]


def test_a_model_holds_the_code_that_it_was_trained_with():
    plugin(WITH_HELPER)
    write("conf/descriptor/helper.py", "VALUE = 1")
    model = api.train(*SMALL, *OWN, config_dir="conf")
    expected = model.predict(FACES)
    plugin("def f(image): return image.std(axis=1)")
    write("conf/descriptor/helper.py", "open('ran', 'w')")
    api.save_model(model, "m.ferb")
    pd.testing.assert_frame_equal(model.predict(FACES), expected)
    with zipfile.ZipFile("m.ferb") as archive:
        held = {archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")}
    assert held == {WITH_HELPER, "VALUE = 1"}

    plugin(WITH_HELPER)
    with pytest.raises(api.InputError, match=r"helper\.py, which own\.py imports, is missing or has changed"):
        api.load_model("m.ferb", ["conf/descriptor/own.py"])
    assert not Path("ran").exists()
    write("moved/own.py", WITH_HELPER)
    write("moved/helper.py", "VALUE = 1")
    for named in (["moved/own.py"], ["conf/descriptor/own.py", "moved/helper.py"]):
        pd.testing.assert_frame_equal(api.load_model("m.ferb", named).predict(FACES), expected)


@given(st.integers(-200, 200), st.sampled_from(["none", "l1", "l2"]), st.booleans())
def test_float64_features_keep_their_values_at_any_scale(tmp_path_factory, exponent, normalize, mirror):
    source = tmp_path_factory.mktemp("plugin") / "own.py"
    source.write_text("def f(image, factor): return (1e9 + image.mean(axis=1)) * factor")
    descriptor = api.descriptor("own", source=f"{source}:f", factor=10.0**exponent, normalize=normalize, mirror=mirror)
    expected = 1e9 + IMAGES.mean(axis=2)
    if normalize == "none":
        expected *= 10.0**exponent
    else:
        expected /= np.linalg.norm(expected, int(normalize[1]), axis=1, keepdims=True)
    np.testing.assert_allclose(descriptor.transform(IMAGES), expected * (2 if mirror else 1), rtol=1e-14)


@pytest.mark.parametrize(
    ("returned", "kept"), [("float64", "float64"), ("int64", "float64"), ("float32", "float32"), ("uint8", "float32")]
)
def test_the_type_that_a_plugin_returns_decides_the_type_of_its_features(returned, kept):
    plugin(f"def f(image): return image[0].astype('{returned}')")
    assert features().dtype == kept


def test_a_users_estimators_get_float64_features_whole():
    write("own.py", "from sklearn.preprocessing import FunctionTransformer\nfrom sklearn.naive_bayes import GaussianNB")
    rows, labels = 1e12 + np.array([[0.0], [1], [10], [11]]), [0, 0, 1, 1]
    assert (api.reducer("own", source="own.py:FunctionTransformer").fit(rows, labels).transform(rows) == rows).all()
    assert api.classifier("own", source="own.py:GaussianNB").fit(rows, labels).predict(rows).tolist() == labels


@pytest.mark.parametrize("change", ["+ 1e10", "* 1e-60", "* 1e60"])
def test_a_shift_or_scale_of_float64_features_changes_no_prediction(change):
    predicted = []
    for ending in ("", change):
        plugin(f"def f(image): return image.mean(axis=1) {ending}")
        predicted.append(api.run(*QUICK, *OWN, config_dir="conf").predictions.predicted.tolist())
    assert predicted[0] == predicted[1]
    assert len(set(predicted[0])) == 3
