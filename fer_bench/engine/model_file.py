"""The `.ferb` format: a zip of `model.json` and NumPy arrays. Loading it runs no code from the file."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from fer_bench import __version__
from fer_bench.core.errors import InputError
from fer_bench.core.files import replacing
from fer_bench.core.hashing import digest
from fer_bench.core.plugins import map_sources, split_source
from fer_bench.core.regions import Layout
from fer_bench.core.settings import configure
from fer_bench.descriptors.registry import full_spec
from fer_bench.engine.extractor import Extractor
from fer_bench.engine.front import Front
from fer_bench.engine.model import Model
from fer_bench.faces.landmarks import Landmarks
from fer_bench.learners.custom import CustomClassifier, CustomReducer
from fer_bench.learners.reducers import Balance, Discriminant
from fer_bench.learners.registry import CLASSIFIERS, REDUCERS

FORMAT = 1

# The only classes that a file can name. These names are part of the format.
_LEARNERS: dict[str, type] = {
    **{f"reducer/{name}": cls for name, cls in REDUCERS.items()},
    **{f"classifier/{name}": cls for name, cls in CLASSIFIERS.items()},
    "reducer/balance": Balance,
    "reducer/discriminant": Discriminant,
    "reducer/custom": CustomReducer,
    "classifier/custom": CustomClassifier,
}
_NAMES = {cls: name for name, cls in _LEARNERS.items()}


def _is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(archive.namelist())}.npy"
        with archive.open(name, "w", force_zip64=True) as file:
            np.save(file, value, allow_pickle=False)
        return {"array": name}
    if isinstance(value, list):
        return [_encode(item, archive) for item in value]
    if type(value) in _NAMES:
        settings = {k: asdict(v) if isinstance(v, Layout) else v for k, v in value.get_params(deep=False).items()}
        state = {name: _encode(item, archive) for name, item in vars(value).items() if _is_state(name)}
        return {"learner": _NAMES[type(value)], "settings": settings, "state": state}
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        with archive.open(value["array"]) as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    learner: Any = configure(_LEARNERS[value["learner"]], value["settings"], value["learner"])
    vars(learner).update({name: _decode(item, archive) for name, item in value["state"].items() if _is_state(name)})
    return learner


def save_model(model: Model, path: Path | str) -> None:
    with replacing(Path(path)) as partial, zipfile.ZipFile(partial, "w") as archive:

        def keep_source(source: str) -> str:
            file, name = split_source(source)
            code = file.read_bytes()
            if (entry := f"sources/{digest(code)}/{file.name}") not in archive.namelist():
                archive.writestr(entry, code)
            return f"{entry}:{name}"

        extractor = model.front.extractor
        pipeline = {
            "landmarks": asdict(model.front.landmarks),
            "template": model.front.template,
            # Every setting is written out, so that a later change of defaults cannot alter the model.
            "crop": {"name": extractor.crop_spec["name"], **asdict(extractor.crop)},
            "descriptor": full_spec(extractor.descriptor_spec),
            "maps": extractor.maps,
            "steps": _encode(model.steps, archive),
            "classifier": _encode(model.classifier, archive),
        }
        header = {"format": FORMAT, "written_by": __version__, "classes": model.classes, "about": model.about}
        archive.writestr("model.json", json.dumps(header | map_sources(pipeline, keep_source), indent=1))


def load_model(path: Path | str, plugins: Sequence[Path | str] = ()) -> Model:
    """A model that uses the user's own code loads only with those same files, named in `plugins`."""
    path = Path(path) / "model.ferb" if Path(path).is_dir() else Path(path)
    if missing := [str(file) for file in (path, *plugins) if not Path(file).is_file()]:
        raise InputError(f"The file {missing[0]} does not exist. `fer-bench train` writes a model.ferb.")
    trusted = {digest(Path(file).read_bytes()): file for file in plugins}

    def find_source(source: str) -> str:
        entry, name = split_source(source)
        if entry.parent.name not in trusted:
            raise InputError(
                f"This model uses code from {entry.name}, and a model's own code is never run. Name that file, "
                f"unchanged, with --plugin. The model is a zip file that holds a copy to read, as {entry.as_posix()}."
            )
        return f"{trusted[entry.parent.name]}:{name}"

    try:
        with zipfile.ZipFile(path) as archive:
            stored = json.loads(archive.read("model.json"))
            if stored["format"] > FORMAT:
                raise InputError(f"{path} has format {stored['format']}, from a newer fer-bench. Upgrade to open it.")
            stored = map_sources(stored, find_source)
            extractor = Extractor(stored["crop"], stored["descriptor"], stored["maps"])
            front = Front(configure(Landmarks, stored["landmarks"], "landmarks"), tuple(stored["template"]), extractor)
            steps, classifier = (_decode(stored[name], archive) for name in ("steps", "classifier"))
            return Model(front, steps, classifier, stored["classes"], stored["about"])
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError) as error:
        raise InputError(f"{path} is damaged, or is not a model from `fer-bench train` ({error}).") from None
