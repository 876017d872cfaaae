import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import FOLDER, QUICK, TEMPLATE, drawn_faces, save, scores, slow

from fer_bench import api
from fer_bench.core.cache import Cache
from fer_bench.core.hashing import key_of
from fer_bench.datasets.synthetic_faces import draw_face
from fer_bench.features import scanning
from fer_bench.features.extractor import Extractor
from fer_bench.features.photo import Cutter

BASE = (
    *QUICK,
    "reducer.n_components=6",
    "descriptor.grid=[2,2]",
    "augment.copies=1",
    "corruption.kind=noise",
    "corruption.level=0.05",
)


@pytest.mark.parametrize(
    "change",
    """dataset.seed=1 landmarks=haar landmarks.sidecars=false crop=box crop.size=[40,60] crop.count=3 descriptor=gltp
    descriptor.threshold=11 descriptor.kernel=sobel descriptor.magnitude=saturate descriptor.grid=[2,3]
    descriptor.normalize=sqrt descriptor.mirror=true descriptor.illumination=clahe descriptor.scale=0.5
    descriptor.pooling=gaussian reducer=pca_lda reducer.n_components=5 classifier=ridge classifier.C=0.1
    classifier.gamma=1e-6 classifier.gamma_scale=2 classifier.kernel=linear protocol=kfold protocol.n_splits=2
    augment.copies=2 augment.flip=true augment.shift=0.1 augment.rotate=9 augment.zoom=0.1 corruption.kind=blur
    corruption.level=0.1 seed=1 engine=plain +tune.classifier.C=[0.2,0.3]
    classifier.exact_up_to=0""".split(),  # noqa: SIM905
)
def test_no_setting_meets_a_stale_result(change):
    words = (*BASE, "reducer=pca", "crop=components")
    before, after = api.run(*BASE), api.run(*words, change)
    assert (scores(after) == scores(api.run(*words, change, "cache=false"))).all()
    assert (scores(after) != scores(before)).any()


def test_new_bytes_or_landmarks_under_the_same_name_are_noticed(trees):
    shutil.copytree(trees / "ckplus", "ck")
    words = ("dataset=ckplus", "dataset.root=ck", "protocol=person_independent", "descriptor=lbp")
    seen = [api.run(*words)]
    for folder, suffix in (("cohn-kanade-images", ".png"), ("Landmarks", "_landmarks.txt")):
        shutil.copy(
            f"ck/{folder}/S002/001/S002_001_00000002{suffix}",
            f"ck/{folder}/S001/001/S001_001_00000005{suffix}",
        )
        seen.append(api.run(*words))
        assert (scores(seen[-1]) != scores(seen[-2])).any()
        assert (scores(seen[-1]) == scores(api.run(*words, "cache=false"))).all()
    assert len({run.metrics["fingerprint"] for run in seen}) == 3


def test_a_changed_template_is_noticed():
    words = (*QUICK, *TEMPLATE)
    assert (scores(api.run(*words)) != scores(api.run(*words, "dataset.template=[0.5,0.4,0.3]"))).any()


def test_a_repeated_run_is_marked_as_cached(own_cache):
    first, second = (api.run(*QUICK).runtimes.set_index("stage").cached for _ in range(2))
    assert not first.any()
    assert second.drop("dataset").all()


@pytest.fixture
def counted(monkeypatch):
    """How many images have been scanned, cropped and described."""
    counts = Counter()

    def count(stage, owner, name, n_images):
        function = getattr(owner, name)

        def counting(*given):
            counts[stage] += n_images(*given)
            return function(*given)

        monkeypatch.setattr(owner, name, counting)

    count("scanned", scanning, "_scan", lambda *_: 1)
    count("cropped", Cutter, "cut", lambda *_: 1)
    count("described", Extractor, "rows", lambda _, regions: len(regions.pixels))
    return counts


def test_one_added_image_costs_one_image(own_cache, counted):
    for person, label, face in drawn_faces(40, size=192):
        save(f"f/{label}/{person}.png", face.image)
    words = (*FOLDER, "protocol=holdout", "n_jobs=1")
    api.run(*words)
    save("f/anger/p1b.png", draw_face("new", "anger", size=192).image)
    counted.clear()
    grown = api.run(*words)
    assert counted == {"scanned": 1, "cropped": 1, "described": 1}
    assert (scores(grown) == scores(api.run(*words, "cache=false"))).all()


def test_a_subset_costs_no_image_and_another_descriptor_no_crop(own_cache, counted):
    api.run(*QUICK, "descriptor=lbp", "crop.size=[32,32]")
    counted.clear()
    api.run(*QUICK, "descriptor=lbp", "crop.size=[32,32]", "dataset.n_subjects=4")
    assert not counted
    api.run(*QUICK, "descriptor=cslbp", "crop.size=[32,32]", "n_jobs=1")
    assert counted == {"cropped": 1, "described": 18 + 1}  # The descriptor is tried on one image first.


def test_features_that_would_flood_the_cache_are_left_out_of_it(own_cache, monkeypatch, counted):
    monkeypatch.setenv("FER_BENCH_CACHE_GB", "0.003")
    words = (*QUICK, "augment.copies=3", "reducer=none", "classifier=centroid", "n_jobs=1")
    api.run(*words)
    counted.clear()
    api.run(*words, "protocol.n_splits=2")
    assert counted["described"] == 3 * 18


@slow
def test_damaged_entries_are_recomputed(own_cache):
    words = ("descriptor=lbp", "descriptor.grid=[2,2]")
    expected, random = scores(api.run(*words)), np.random.RandomState(0)
    files = sorted(own_cache.rglob("*.npz"))
    assert len(files) >= 20
    for turn in range(4):
        contents = [path.read_bytes() for path in files]
        for index, (path, data) in enumerate(zip(files, contents, strict=True)):
            at = random.randint(len(data))
            flipped = data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]
            path.write_bytes([data[:at], flipped, b"", contents[index - 1]][(index + turn) % 4])
        assert (scores(api.run(*words)) == expected).all()


def test_the_least_recently_used_entries_go_first(tmp_path):
    cache = Cache(folder=tmp_path / "c", limit=1e9)
    for age, key in enumerate("abc"):
        cache.put(key, {"x": np.zeros(1000)})
        os.utime(cache._path(key), (age, age))
    cache.get("a")
    cache.limit = 20_000
    cache.trim()
    assert [cache.get(key) is not None for key in "abc"] == [True, False, True]


def test_the_size_is_shown_bounded_and_cleared(cli, own_cache, monkeypatch):
    monkeypatch.setenv("FER_BENCH_CACHE_GB", "0.0001")
    api.run(*QUICK)
    assert 0 < sum(path.stat().st_size for path in own_cache.rglob("*.npz")) <= 100_000
    Path(own_cache, "mine.txt").write_text("kept")
    assert " 0 entries" not in cli("cache").out
    assert " 0 entries" in cli("cache", "clear").out
    assert [path.name for path in own_cache.iterdir()] == ["mine.txt"]


def test_a_key_refuses_what_it_cannot_see_into():
    with pytest.raises(TypeError):
        key_of(object())


@pytest.mark.parametrize("action", ["clear", "trim"])
def test_only_the_caches_own_files_are_removed(tmp_path, action):
    cache = Cache(folder=tmp_path / "entries", limit=1e9)
    cache.put("key", {"x": np.zeros(1000)})
    abandoned = cache.folder / f".{'1' * 32}.partial"
    abandoned.write_bytes(cache._path("key").read_bytes()[:500])
    theirs = {"features.npz", f"{'a' * 32}.npz", ".download.partial", f".{'b' * 32}.partial"}
    for name in theirs:
        with (cache.folder / name).open("wb") as file:
            np.savez(file, x=np.zeros(1000))
    (cache.folder / f"{'c' * 32}.npz").mkdir()
    for path in cache.folder.iterdir():
        os.utime(path, (0, 0))
    assert cache.usage()[0] == 2
    cache.limit = 1
    getattr(cache, action)()
    assert {path.name for path in cache.folder.iterdir()} == theirs | {f"{'c' * 32}.npz"}
