"""`fer-bench predict` classifies the faces in images and videos with a trained model.

Rows are printed as they become ready, and only a few frames are held at a time.
"""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from fer_bench.core.errors import InputError, listing
from fer_bench.core.outputs import writing
from fer_bench.core.progress import progress_bar
from fer_bench.core.tables import csv_text
from fer_bench.core.threads import map_on_threads
from fer_bench.core.workers import Workers
from fer_bench.models.media import Frame, Video, each_input, is_video_file, read_frame
from fer_bench.models.model import Model, Row
from fer_bench.models.model_file import load_model
from fer_bench.reports.pictures import write_png
from fer_bench.reports.prediction_picture import VideoDrawing, draw_predictions

T = TypeVar("T")

_FRAMES_AT_ONCE = 16
_IMAGES_AT_ONCE = 256
"""Each image is decoded by its worker, so these take no memory while they wait."""


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items. If reading fails, the items before the failure are given first."""
    iterator = iter(items)
    while True:
        batch: list[T] = []
        try:
            batch.extend(islice(iterator, size))
        except InputError:
            yield batch
            raise
        if not batch:
            return
        yield batch


@dataclass
class _Predictor:
    """Prints the table, and draws into `folder` if there is one. An input that fails does not stop the others."""

    model: Model
    largest: bool
    every: int
    has_videos: bool
    folder: Path | None
    problems: list[str] = field(default_factory=list)
    images_without_face: list[str] = field(default_factory=list)
    n_frames_without_face: int = 0
    has_printed: bool = False

    def _print(self, rows: list[Row]) -> None:
        if rows:
            print(csv_text(self.model.table_of(rows, self.has_videos), header=not self.has_printed), end="", flush=True)
            self.has_printed = True

    def _classify(self, frame: Frame) -> tuple[list[Row], np.ndarray | None]:
        predictions = self.model.classify(frame, self.largest)
        return self.model.rows_of(frame, predictions), draw_predictions(frame, predictions) if self.folder else None

    def _classify_image(self, work: tuple[Path, str]) -> list[Row] | InputError:
        path, picture_name = work
        try:
            rows, picture = self._classify(read_frame(path))
        except InputError as error:
            return error
        if self.folder and picture is not None:
            write_png(picture, self.folder / picture_name)
        return rows

    def images(self, work: list[tuple[Path, str]]) -> None:
        """`work` has each image's path with the name of its drawing."""
        with progress_bar("images", len(work), "image", not sys.stdout.isatty()) as progress:
            for batch in _batches(work, _IMAGES_AT_ONCE):
                outcomes = map_on_threads(self._classify_image, batch)
                self.problems += [str(outcome) for outcome in outcomes if isinstance(outcome, InputError)]
                rows = [row for outcome in outcomes if isinstance(outcome, list) for row in outcome]
                self.images_without_face += [row["path"] for row in rows if not row["face_found"]]
                self._print(rows)
                progress.update(len(batch))

    def video(self, path: Path, drawing_name: str) -> None:
        video = Video(path)
        drawing = VideoDrawing((self.folder or Path()) / drawing_name, video.frames_a_second / self.every)
        progress = progress_bar(path.name, video.n_frames // self.every, "frame", not sys.stdout.isatty())
        with closing(drawing), progress:
            for frames in _batches(video.frames(self.every), _FRAMES_AT_ONCE):
                outcomes = map_on_threads(self._classify, frames)
                rows = [row for rows_of_frame, _ in outcomes for row in rows_of_frame]
                self.n_frames_without_face += sum(not row["face_found"] for row in rows)
                self._print(rows)
                for _, picture in outcomes:
                    if picture is not None:
                        drawing.add(picture)
                progress.update(len(frames))

    def run(self, work: list[tuple[Path, str]]) -> None:
        for are_videos, group in groupby(work, key=lambda pair: is_video_file(pair[0])):
            if not are_videos:
                self.images(list(group))
                continue
            for path, drawing_name in group:
                try:
                    self.video(path, drawing_name)
                except InputError as error:
                    self.problems.append(str(error))

    def notes(self) -> Iterator[str]:
        if self.model.about["synthetic"]:
            yield "this model was trained on synthetic faces."
        if not self.model.calibration:
            yield "this model is not calibrated, so it gives no probabilities. `fer-bench train` calibrates a new one."
        if self.images_without_face:
            yield f"no face found in {listing(self.images_without_face)}, so those rows have no class."
        if self.n_frames_without_face:
            yield f"no face found in {self.n_frames_without_face} frames, so those rows have no class."


def main(given: Namespace) -> None:
    model = load_model(given.model, given.plugin)
    paths = each_input(given.images)
    drawing_names = [
        f"{number:04d}_{path.stem}.{'mp4' if is_video_file(path) else 'png'}" for number, path in enumerate(paths, 1)
    ]
    writing_drawings = writing(given.draw, drawing_names) if given.draw else nullcontext()
    with writing_drawings as staging, Workers():
        predictor = _Predictor(model, given.largest, given.every, any(map(is_video_file, paths)), staging)
        predictor.run(list(zip(paths, drawing_names, strict=True)))
    if predictor.has_printed:
        for note in predictor.notes():
            print(f"Note: {note}", file=sys.stderr)
    if predictor.problems:
        raise InputError(" ".join(dict.fromkeys(predictor.problems)))
