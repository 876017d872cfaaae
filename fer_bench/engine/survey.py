"""The first pass over a dataset: it locates every face, and finds the images that cannot be read."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.hashing import key_of
from fer_bench.core.images import UnreadableImage, read_grey
from fer_bench.engine.extraction import Item, View, crop_key, in_chunks, keep_cuts
from fer_bench.engine.extractor import Extractor
from fer_bench.engine.session import Session
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Landmarks


def _faces_key(landmarks: Landmarks, items: list[Item]) -> str:
    return key_of("faces", asdict(landmarks), [(item.digest, item.template, item.given) for item in items])


def _survey_chunk(shared: tuple[Landmarks, Extractor, Cache], items: list[Item]) -> list[Face | str]:
    landmarks, extractor, cache = shared
    faces: list[Face | str] = []
    located, cuts, decoded = [], [], 0
    for item in items:
        try:
            image = read_grey(item.source)
            face = landmarks.locate(image, item.template, item.given)
        except UnreadableImage as error:
            faces.append(str(error))
            continue
        faces.append(face)
        located.append(item._replace(face=face))
        # Cutting now, while the image is decoded, saves extraction from decoding it again.
        shape = extractor.crop.shape
        if cache.enabled and shape and image.size > np.prod(shape) * len(extractor.crop.counterparts):
            cuts.append(extractor.crop.cut(image, face))
            decoded += image.size
    if len(cuts) == len(items):
        keep_cuts(cache, crop_key(extractor, located, View()), cuts, decoded)
    return faces


def survey(
    samples: pd.DataFrame, landmarks: Landmarks, extractor: Extractor, session: Session
) -> tuple[list[Face | str], bool]:
    """Each sample's face, or why it cannot be read; and whether all came from the cache."""
    chunks = in_chunks(samples)
    keys = [_faces_key(landmarks, items) for items in chunks]
    found: dict[int, list[Face | str]] = {
        index: [Face.unpack(row) for row in stored["faces"]]
        for index, key in enumerate(keys)
        if (stored := session.cache.get(key))
    }
    missing = [index for index in range(len(chunks)) if index not in found]
    shared = landmarks, extractor, session.cache
    for index, faces in session.run(_survey_chunk, shared, [chunks[i] for i in missing], "faces"):
        found[missing[index]] = faces
        if len(packed := [face.pack() for face in faces if isinstance(face, Face)]) == len(faces):
            session.cache.put(keys[missing[index]], {"faces": np.array(packed)})
    return [face for index in sorted(found) for face in found[index]], not missing
