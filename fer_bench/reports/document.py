"""A report as a list of sections, and its forms: HTML, Markdown and plain text."""

import base64
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fer_bench import __version__
from fer_bench.core.files import write_text
from fer_bench.reports.tables import Table, markdown_text

FIGURE_FORMATS = ("png", "pdf")
_TERMINAL_WIDTH = 110


@dataclass
class Picture:
    """A drawing, which only the HTML form shows."""

    content: bytes
    caption: str
    media_type: str = "image/svg+xml"

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass
class Gallery:
    """Small pictures side by side, each above its caption. Only the HTML form shows them."""

    pictures: list[Picture]


@dataclass
class Code:
    """Text that keeps its lines and spaces."""

    text: str


@dataclass
class Caution:
    """A paragraph that a page highlights."""

    text: str


Block = str | Caution | Table | Picture | Gallery | Code
"""A part of a section. A string is an ordinary paragraph."""


@dataclass
class Section:
    """Blocks under a heading, which is left out if `title` is empty."""

    title: str
    blocks: list[Block] = field(default_factory=list)
    level: int = 2


def figure_files(stem: str) -> list[str]:
    """The names of the files that a chart is saved as."""
    return [f"{stem}.{file_format}" for file_format in FIGURE_FORMATS]


def note_blocks(sentences: Iterable[str]) -> list[Block]:
    """A highlighted paragraph for the sentence of each note."""
    return [Caution(f"Note: {sentence}") for sentence in sentences]


def percent(share: float | None) -> str:
    """A share from 0 to 1 as a percentage without the sign, or a dash if it is missing."""
    if share is None or pd.isna(share):
        return "-"
    return f"{100 * share:.1f}"


def interval(bounds: Sequence[float]) -> str:
    """The two ends of an interval as percentages."""
    low, high = bounds
    return f"{percent(low)} to {percent(high)}"


def intervals(table: pd.DataFrame) -> list[str]:
    """The interval of each row of a table that has the columns `ci95_low` and `ci95_high`."""
    return [interval(bounds) for bounds in zip(table.ci95_low, table.ci95_high, strict=True)]


@cache
def _templates() -> Environment:
    return Environment(loader=PackageLoader("fer_bench.reports"), autoescape=True, undefined=StrictUndefined)


def write_html(title: str, sections: list[Section], path: Path) -> None:
    """Write the document as one page that needs no other file."""
    write_text(path, _templates().get_template("page.html").render(title=title, sections=sections, version=__version__))


def html_fragment(sections: list[Section]) -> str:
    """The sections as a part of someone else's page, such as a notebook. Their style applies to nothing else."""
    return _templates().get_template("sections.html").render(sections=sections)


def markdown(title: str, sections: list[Section]) -> str:
    """The document as Markdown, without its pictures."""
    paragraphs = [f"# {markdown_text(title)}"]
    for section in sections:
        if section.title:
            paragraphs.append(f"{'#' * section.level} {markdown_text(section.title)}")
        for block in section.blocks:
            match block:
                case Table():
                    if block.caption:
                        paragraphs.append(markdown_text(block.caption))
                    paragraphs.append(block.markdown().rstrip())
                case Code():
                    paragraphs.append(f"```\n{block.text}\n```")
                case Caution():
                    paragraphs.append(markdown_text(block.text))
                case str():
                    paragraphs.append(markdown_text(block))
    return "\n\n".join(paragraphs) + "\n"


def plain_text(sections: list[Section]) -> str:
    """The document for a terminal, without its pictures."""
    paragraphs = []
    for section in sections:
        lines = [section.title] if section.title else []
        for block in section.blocks:
            match block:
                case Table():
                    if block.caption:
                        lines.append(textwrap.fill(block.caption, _TERMINAL_WIDTH))
                    lines.append(block.text())
                case Code() | Caution():
                    lines.append(block.text)
                case str():
                    lines.append(block)
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)
