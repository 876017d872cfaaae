"""What the images themselves decide: their depth, blanks, and whether the faces are cropped."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import FOLDER, QUICK, drawn_faces, save, scores

from fer_bench import api
from fer_bench.core.timing import Stopwatch
from fer_bench.descriptors.binary import LBP
from fer_bench.evaluation import run as run_module
from fer_bench.faces.crops import AlignedFace
from fer_bench.features import describing, store

NOISE = np.random.RandomState(0)


def save_faces(change=lambda image, label: image, root="f"):
    for person, label, face in drawn_faces(4):
        save(f"{root}/{label}/{person}.png", change(face.image, label))


@pytest.mark.parametrize("factor", [1, 4, 16, 257])
def test_a_sixteen_bit_set_gives_the_eight_bit_crops_and_its_dark_images_stay_dark(factor):
    def dimmed(image, label):
        return image // 3 if label == "anger" else image

    save_faces(dimmed, "g")
    save_faces(lambda image, label: dimmed(image, label).astype(np.uint16) * factor)
    assert (api.crops(*FOLDER)["images"] == api.crops(*FOLDER, "dataset.root=g")["images"]).all()


def test_images_from_two_cameras_keep_their_own_depths():
    save_faces(root="g")
    save_faces(lambda image, label: image.astype(np.uint16) * (257 if label == "anger" else 1))
    assert (api.crops(*FOLDER)["images"] == api.crops(*FOLDER, "dataset.root=g")["images"]).all()


@pytest.mark.parametrize(
    "frame",
    [
        np.zeros((128, 128), np.uint8),
        np.full((40, 40), 255, np.uint8),
        NOISE.randint(0, 3, (450, 450)).astype(np.uint8),
        NOISE.normal(120, 6, (48, 48)).astype(np.uint8),
        NOISE.randint(0, 700, (128, 128)).astype(np.uint16),
    ],
)
def test_blank_frames_are_named_and_never_scored(frame):
    save_faces()
    clean = api.run(*FOLDER, "protocol=loo")
    for path in ("sad/1.png", "sad/2.png", "anger/3.png"):
        save(f"f/{path}", np.roll(frame, len(path)))
    run = api.run(*FOLDER, "protocol=loo")
    assert (scores(run) == scores(clean)).all()
    assert "Left out 3 blank images: sad/1.png" in run.metrics["notes"][0]


def test_dark_faces_and_fine_textures_are_not_blank():
    save_faces(lambda image, label: image // 12 if label == "anger" else NOISE.randint(0, 255, (400, 400), np.uint8))
    assert len(api.extract(*FOLDER)["paths"]) == 8


def method_chosen_by(landmarks, *overrides):
    run = api.run("dataset=folder", "dataset.root=f", "descriptor=lbp", "protocol=loo", *overrides, landmarks=landmarks)
    return run.metrics["landmarks"]


@pytest.mark.parametrize("side", [64, 160, 400])
@pytest.mark.parametrize(("window", "source"), [(np.s_[:, :], "yunet"), (np.s_[22:106, 22:106], "template")])
def test_faces_count_as_cropped_by_how_much_they_fill_and_not_by_size(yunet, side, window, source):
    save_faces(
        lambda image, _: cv2.resize(np.pad(image, 16, "edge") if source == "yunet" else image[window], (side, side))
    )
    assert method_chosen_by("classic") == source


def test_a_set_of_crops_and_portraits_gets_a_detector(yunet):
    save_faces(lambda image, label: image[22:106, 22:106] if label == "anger" else np.pad(image, 16, "edge"))
    assert method_chosen_by("classic") == "yunet"


def test_auto_lets_the_template_stand_in_for_many_faces_only_if_they_are_cropped(mesh):
    save_faces(lambda image, label: image if label == "anger" else NOISE.randint(0, 255, (128, 128), np.uint8))
    assert method_chosen_by("auto", "dataset.cropped=true") == "mesh"
    with pytest.raises(api.InputError, match="found no face in"):
        method_chosen_by("auto", "dataset.cropped=false")


@pytest.mark.parametrize("stage", ["locate_faces", "FeatureStore"])
def test_an_image_that_is_rewritten_during_a_run_leaves_nothing_stale(own_cache, monkeypatch, stage):
    save_faces()
    image, original = Path("f/anger/p0.png"), getattr(run_module, stage)
    content = image.read_bytes()

    def rewriting(*arguments):
        image.write_bytes(Path("f/happiness/p1.png").read_bytes())
        return original(*arguments)

    words = (*FOLDER, "crop=none", "protocol=loo")
    with monkeypatch.context() as patch:
        patch.setattr(run_module, stage, rewriting)
        with pytest.raises(api.InputError, match=r"p0.png changed while"):
            api.run(*words)
    image.write_bytes(content)
    assert (scores(api.run(*words)) == scores(api.run(*words, "cache=false"))).all()


def test_the_features_time_leaves_out_decoding_and_cropping(monkeypatch):
    """The clock is a counter that only cropping and describing advance."""
    clock = [0.0]

    def taking(seconds, function):
        def advancing(*arguments):
            clock[0] += seconds
            return function(*arguments)

        return advancing

    monkeypatch.setattr(describing, "Stopwatch", lambda *_: Stopwatch(lambda: clock[0]))
    monkeypatch.setattr(store, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(AlignedFace, "cut", taking(100, AlignedFace.cut))
    monkeypatch.setattr(LBP, "codes", taking(1, LBP.codes))
    seconds = api.run(*QUICK, "descriptor=lbp", "cache=false", "n_jobs=1").runtimes.set_index("stage").seconds
    assert (seconds["crops"], seconds["features"]) == pytest.approx((1800, 1))


def test_images_with_several_faces_are_counted(yunet):
    save_faces(lambda image, _: np.pad(image, ((0, 0), (0, 128)), "edge"))
    save("f/anger/p0.png", np.hstack([face.image for _, _, face in drawn_faces(1)]))
    notes = api.run("dataset=folder", "dataset.root=f", "descriptor=lbp", "protocol=loo").metrics["notes"]
    assert "1 images show several faces; the largest is used: anger/p0.png." in notes
