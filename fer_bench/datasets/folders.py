"""Images in class folders: the user's own, and Corel."""

import re
from pathlib import Path, PurePosixPath

from fer_bench.core.errors import InputError, listing
from fer_bench.core.labels import canonical
from fer_bench.core.settings import component
from fer_bench.datasets import names
from fer_bench.datasets.base import Findings, Reader, Row


def class_folders(paths: list[str]) -> dict[str, str]:
    """The label of each image that lies in a class folder.

    That is the first folder in which images differ, wrappers and splits aside. Where deeper folders name
    expressions (`subject/happy/1.png`), they win.
    """
    folders = {path: [part for part in path.split("/")[:-1] if not names.split_of(part)] for path in paths}
    depth = 0
    while len({parts[depth] for parts in folders.values() if len(parts) > depth}) == 1 and any(
        len(parts) > depth + 1 for parts in folders.values()
    ):
        depth += 1
    first = {path: canonical(parts[depth]) for path, parts in folders.items() if len(parts) > depth}
    named = {path: label for path in first if (label := names.expression_folder(path))}
    if sum(first[path] != label for path, label in named.items()) > len(first) / 2:
        return named | {path: canonical(folders[path][-1]) for path in first.keys() - named.keys()}
    return first


@component
class Folder(Reader):
    subject_pattern: str | None = None
    """A regular expression to search for in an image's relative path; its first group is the subject."""

    layout = "a folder of images for each class"

    def rows(self, root: Path, findings: Findings) -> list[Row]:
        images = self.scan(root, findings)
        labels = class_folders(images)
        findings.unmatched += [path for path in images if path not in labels]
        rows = [
            self._attributes(path) | {"path": path, "label": label, "source": root / path}
            for path, label in labels.items()
        ]
        nameless = [row["path"] for row in rows if not row.get("subject")]
        if self.subject_pattern and rows and len(nameless) == len(rows):
            raise InputError(f"dataset.subject_pattern '{self.subject_pattern}' fits no path, such as {nameless[0]}.")
        if labels and all(canonical(PurePosixPath(path).parent.name) != label for path, label in labels.items()):
            findings.notes.append(
                f"The classes are the folders {listing(sorted(set(labels.values())))}, whose images lie in subfolders. "
                "If those subfolders are the classes, set dataset.root to the folder that holds them."
            )
        return rows

    def _attributes(self, path: str) -> Row:
        row = names.known_name(path) or {}
        if split := names.split_folder(path):
            row["split"] = split
        if self.subject_pattern:
            try:
                match = re.search(self.subject_pattern, path)
            except re.error as error:
                raise InputError(f"dataset.subject_pattern is no regular expression: {error}.") from None
            row["subject"] = match[min(1, match.re.groups)] if match else ""
        return row


@component
class Corel(Reader):
    title = "Corel"
    layout = "images named 0.jpg, 1.jpg and so on, a hundred to a class, or class folders"
    shows_faces = False

    def rows(self, root: Path, findings: Findings) -> list[Row]:
        images = self.scan(root, findings)
        labels = class_folders(images)
        if len(set(labels.values())) < 2:
            numbers = {path: int(stem) for path in images if (stem := PurePosixPath(path).stem).isdecimal()}
            # Corel-5K and Corel-10K are also met numbered from 1.
            first = int(bool(numbers) and min(numbers.values()) == 1 and max(numbers.values()) % 100 == 0)
            labels = {path: str((number - first) // 100) for path, number in numbers.items()}
        findings.unmatched += [path for path in images if path not in labels]
        return [{"path": path, "label": label, "source": root / path} for path, label in labels.items()]
