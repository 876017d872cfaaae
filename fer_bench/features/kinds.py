"""Finds out what an extractor's features look like, by describing one image before any long work starts."""

import json
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from fer_bench.core.cache import Arrays, Cache
from fer_bench.core.decoding import UnreadableImage
from fer_bench.core.hashing import key_of
from fer_bench.core.images import read_grey
from fer_bench.core.regions import Layout
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Landmarks
from fer_bench.features.extractor import Extractor, FeatureKind
from fer_bench.features.samples import Samples

_MOST_IMAGES_TO_TRY = 50
_BLACK_IMAGE_SHAPE = (128, 128)


def _example_image(samples: Samples) -> np.ndarray:
    """The first readable image. If there is none, a black one stands in until the scan reports them."""
    for image_file in samples.table.image_file[:_MOST_IMAGES_TO_TRY]:
        try:
            return read_grey(image_file)
        except UnreadableImage:
            continue
    return np.zeros(_BLACK_IMAGE_SHAPE, np.uint8)


def _trial(extractor: Extractor, image: np.ndarray, face: Face) -> Arrays:
    tried, layout, dtype = extractor.tried_on(image, face)
    facts = asdict(layout) | {"dtype": dtype.str, "required_shape": tried.required_shape}
    return {"facts": np.array(json.dumps(facts))}


def _feature_kind(extractor: Extractor, image: np.ndarray, face: Face, cache: Cache) -> FeatureKind:
    """The trial is cached, so that a run whose features are cached loads no network and no compiled code."""
    key = key_of("trial", extractor.key, image, face.pack())
    stored = json.loads(cache.fetch(key, partial(_trial, extractor, image, face)).arrays["facts"].item())
    facts: dict[str, Any] = stored | {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
    dtype = np.dtype(facts.pop("dtype"))
    extractor = replace(extractor, required_shape=facts.pop("required_shape"))
    return FeatureKind(extractor, Layout(**facts), dtype)


def feature_kinds(extractors: list[Extractor], samples: Samples, cache: Cache) -> dict[str, FeatureKind]:
    """Try each distinct extractor on one image. The result is keyed by the extractors' keys."""
    image = _example_image(samples)
    face = Landmarks(name="template").locate(image, samples.table.template[0])
    distinct = {extractor.key: extractor for extractor in extractors}
    return {key: _feature_kind(extractor, image, face, cache) for key, extractor in distinct.items()}
