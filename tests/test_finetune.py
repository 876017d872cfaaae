import io
import json
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import COMMAND, QUICK, SMALL, TEMPLATE, TINY_NETWORK, drawn_faces, save, scores, slow

from fer_bench import api
from fer_bench.core import rows
from fer_bench.core.matrix_file import MatrixFile
from fer_bench.networks import finetuning
from fer_bench.networks.augmentation import augmented

HALF = (*SMALL, "protocol=holdout", "protocol.test_size=0.5")


def tiny(**settings):
    return api.classifier("finetune", backbone="test_resnet", pretrained=False, **settings)


@slow
def test_the_default_backbone_learns_from_its_pretrained_weights(from_hub):
    backbone = from_hub("timm/resnet18.a1_in1k")
    data = ("dataset.classes=[anger,surprise]", "dataset.n_subjects=12", "protocol=holdout", "protocol.test_size=0.3")
    run = api.run(
        *data, "classifier=finetune", "classifier.epochs=12", "crop.size=[48,32]", "n_jobs=1", "cache=false", out="r"
    )
    assert run.metrics["accuracy"] > 0.8
    assert run.metrics["route"] == "streaming"
    assert scores(run).sum(axis=1) == pytest.approx(1)
    facts = json.loads(Path("r/provenance.json").read_bytes())["networks"][f"fine-tuned {backbone}"]
    assert set(facts) == {"weights", "device", "precision"}


def test_the_seed_alone_decides_the_result():
    first, again, other = (api.run(*HALF, *TINY_NETWORK, "cache=false", f"seed={seed}") for seed in (0, 0, 1))
    assert (scores(first) == scores(again)).all()
    assert (scores(first) != scores(other)).any()


def test_test_images_have_no_part_in_training(monkeypatch, own_cache):
    """Other test images find the finished network in the cache, so nothing of them can have reached it."""
    api.run(*HALF, *TINY_NETWORK)
    monkeypatch.setattr(finetuning.Trainer, "take_step", None)
    assert api.run(*HALF, *TINY_NETWORK, "corruption.kind=noise").metrics["n_tested"] == 9


def test_a_stopped_training_resumes_to_the_same_weights(monkeypatch, own_cache):
    words = (*HALF, *TINY_NETWORK, "classifier.batch_size=3", "classifier.precision=float32")
    uninterrupted = api.run(*words, "cache=false")
    steps = []
    take_step = finetuning.Trainer.take_step

    def stop_once_at_step_4(trainer, step):
        steps.append(step)
        if steps == [0, 1, 2, 3, 4]:
            raise KeyboardInterrupt
        return take_step(trainer, step)

    monkeypatch.setattr(finetuning, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(finetuning.Trainer, "take_step", stop_once_at_step_4)
    with pytest.raises(KeyboardInterrupt):
        api.run(*words)
    assert (scores(api.run(*words)) == scores(uninterrupted)).all()
    assert steps == [0, 1, 2, 3, 4, 4, 5]


def test_crops_are_read_from_a_file_a_batch_at_a_time(monkeypatch):
    read = []
    get_rows = rows.SelectedRows.__getitem__

    def recording(selected, some):
        batch = get_rows(selected, some)
        read.append((isinstance(selected.matrix, MatrixFile), len(batch)))
        return batch

    monkeypatch.setattr(rows.SelectedRows, "__getitem__", recording)
    monkeypatch.setattr(rows, "_BATCH_SIZE", 4)
    api.run(*QUICK, *TINY_NETWORK, "classifier.batch_size=4", "cache=false")
    assert set(read) <= {(True, size) for size in range(1, 5)}
    assert read


def test_a_saved_network_is_plain_arrays_and_predicts_alike_in_a_new_process():
    for person, label, face in drawn_faces(3):
        save(f"f/{label}/{person}.png", face.image)
    model = api.train("dataset=folder", "dataset.root=f", *TEMPLATE, *TINY_NETWORK)
    photos = sorted(Path("f").glob("*/*"))
    api.save_model(model, "m.ferb")
    assert {Path(name).suffix for name in zipfile.ZipFile("m.ferb").namelist()} == {".json", ".npy"}

    printed = subprocess.run([*COMMAND, "predict", "m.ferb", *photos], capture_output=True, text=True, check=True)
    in_new_process = pd.read_csv(io.StringIO(printed.stdout)).filter(like="score_")
    assert in_new_process.to_numpy() == pytest.approx(model.predict(photos).filter(like="score_").to_numpy(), abs=1e-6)


def test_colour_is_used_where_there_is_colour_and_ignored_by_a_grey_network():
    y = np.arange(16) % 2
    red_or_green = np.zeros((16, 3, 32, 32), np.uint8)
    red_or_green[y == 0, 0] = 196  # Both have the grey level 59.
    red_or_green[y == 1, 1] = 100
    assert tiny(epochs=30, augment=0, precision="float32").fit(red_or_green, y).score(red_or_green, y) == 1

    grey = np.random.RandomState(0).randint(0, 256, (16, 1, 32, 32), np.uint8).repeat(3, axis=1)
    red, green = tiny(epochs=1).fit(grey, y).class_scores(red_or_green[:2])
    assert red == pytest.approx(green, abs=1e-3)


def test_a_colour_photo_reaches_the_network_in_colour():
    for person, label, face in drawn_faces(2):
        save(f"f/{label}/{person}.png", np.dstack([face.image // 2, face.image // 2, face.image]))
    blue, green, red = (
        api.extract("dataset=folder", "dataset.root=f", *TEMPLATE, *TINY_NETWORK)["features"]
        .reshape(4, 3, -1)
        .mean(axis=(0, 2))[::-1]
    )
    assert (green, red) == pytest.approx((blue, 2 * blue), rel=0.02)


def test_bfloat16_is_used_where_the_processor_has_it(monkeypatch):
    def precision(**capabilities):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
        (facts,) = tiny(device="cpu").networks().values()
        return facts["precision"]

    assert [precision(avx512_f=True), precision(avx512_bf16=True)] == ["float32", "bfloat16"]
    X = np.random.RandomState(0).randint(0, 256, (4, 1, 32, 32), np.uint8)
    in_bfloat16 = tiny(epochs=1).fit(X, [0, 1, 0, 1]).class_scores(X)
    in_float32 = tiny(epochs=1, precision="float32").fit(X, [0, 1, 0, 1]).class_scores(X)
    assert 0 < abs(in_bfloat16 - in_float32).max() < 0.1


@pytest.mark.parametrize(("n_images", "batch_size", "epochs"), [(28_709, 64, 8), (800, 25, 8), (160, 16, 15)])
def test_a_small_set_gets_smaller_batches_and_more_epochs(n_images, batch_size, epochs):
    plan = tiny().plan((3, 96, 64), n_images, 7)
    assert (plan.batch_size, plan.epochs) == (batch_size, epochs)


def test_without_strength_augmentation_only_mirrors():
    images = torch.rand(2, 3, 8, 6)
    same, mirrored = augmented(images, np.array([False, True]), 0, np.random.default_rng(0))
    torch.testing.assert_close([same, mirrored], [images[0], images[1].flip(-1)], rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("classifier.backbone=resnet81", "Did you mean 'resnet18'"),
        ("classifier.backbone=timm/resnet18.a9", "resnet18.a1_in1k"),
        ("crop=components", "one grey or colour picture"),
        ("reducer=pca", "reducer=none"),
        ("classifier.backbone=test_convnext crop.size=[8,8]", "crop.size"),
    ],
)
def test_bad_settings_are_refused(words, message):
    with pytest.raises(api.InputError, match=message):
        api.run(*HALF, *TINY_NETWORK, *words.split())
