"""The loader that reuses compositions gives what Hydra's own gives."""

import shutil
from pathlib import Path

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.errors import HydraException
from hydra.types import RunMode
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from fer_bench.config.composition import composer, current_loader
from fer_bench.config.requests import compose_request
from fer_bench.core.folders import conf_folder

WORDS = [
    "classifier=ridge",
    "classifier.C=3",
    "classifier={gamma:2}",
    "++classifier.gamma=5",
    "+tune.classifier.C=[1,2]",
    "~reducer.cap",
    "seed=4",
    "descriptor.grid=[2,2]",
    "hydra.run.dir=here",
]


def outcome(load):
    try:
        return OmegaConf.to_container(load())
    except HydraException as error:
        return str(error)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=5))
def test_any_overrides_in_any_order_give_hydras_own_config_or_error(words):
    with composer([]) as compose:
        loader = current_loader()
        theirs = outcome(lambda: ConfigLoaderImpl.load_configuration(loader, "config", words, RunMode.RUN))
        assert outcome(lambda: loader.load_configuration("config", words, RunMode.RUN)) == theirs
        if isinstance(theirs, dict):
            del theirs["hydra"]
        assert outcome(lambda: compose(words)[0]) == theirs


def test_one_requests_values_do_not_reach_the_next():
    compose_request(["classifier.C=3", "+tune.classifier.gamma=[1,2]"], keywords={"seed": 5})
    experiment = compose_request([]).experiment
    assert (experiment.classifier["C"], experiment.tune, experiment.seed) == (10, {}, 0)


@pytest.mark.parametrize("folder", ["conf", "."])
def test_an_edit_of_the_users_option_is_seen_by_the_next_request(folder):
    option = Path(folder, "classifier/own.yaml")
    option.parent.mkdir(parents=True)
    for k in (1, 2):
        option.write_text(f"name: knn\nk: {k}\n")
        assert compose_request(["classifier=own"], folder).experiment.classifier["k"] == k


def test_an_edit_of_a_packaged_option_is_seen_by_the_next_request(monkeypatch):
    copy = shutil.copytree(conf_folder(), Path("conf").absolute())
    for module in ("composition", "loader"):
        monkeypatch.setattr(f"fer_bench.config.{module}.conf_folder", lambda: copy)
    for C in (1, 2):
        (copy / "classifier/svm.yaml").write_text(f"name: svm\nC: {C}\n")
        assert compose_request([]).experiment.classifier["C"] == C
