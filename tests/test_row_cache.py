"""The cache of single rows, and the digests of files that it keeps."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fer_bench.core.cache import Cache
from fer_bench.core.row_cache import RowCache, Rows, in_order
from fer_bench.datasets import digests


def fetch_squares(cache, numbers):
    """The squares of the numbers, and those numbers that had to be computed."""
    computed = []

    def compute(missing):
        for position in reversed(missing):
            computed.append(numbers[position])
            yield Rows([position], {"square": np.array([numbers[position] ** 2])})

    pieces = list(cache.fetch([str(number) for number in numbers], compute))
    return in_order(pieces)["square"].tolist(), computed


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=8), max_size=4))
def test_each_row_is_computed_only_the_first_time_that_it_is_asked_for(requests):
    with tempfile.TemporaryDirectory() as folder:
        cache = RowCache(Cache(folder=Path(folder)), "squares")
        seen = set()
        for numbers in requests:
            squares, computed = fetch_squares(cache, numbers)
            assert squares == [number**2 for number in numbers]
            assert set(computed) == set(numbers) - seen
            seen.update(numbers)


def test_rows_of_another_kind_or_of_a_damaged_entry_are_not_used(tmp_path):
    cache = Cache(folder=tmp_path / "cache")
    RowCache(cache, "cubes").put(["2"], {"square": np.array([8])})
    (of_cubes,) = cache.folder.rglob("*.npz")
    squares = RowCache(cache, "squares")
    assert fetch_squares(squares, [2]) == ([4], [2])
    (of_squares,) = set(cache.folder.rglob("*.npz")) - {of_cubes}
    of_squares.write_bytes(of_cubes.read_bytes())
    assert fetch_squares(squares, [2]) == ([4], [2])


@pytest.fixture
def files_read(monkeypatch):
    read = []
    read_bytes = digests.read_bytes
    monkeypatch.setattr(digests, "read_bytes", lambda file: read.append(file.name) or read_bytes(file))
    return read


def digests_of(*names):
    return digests.content_digests([Path(name).absolute() for name in names], Path.cwd(), Cache())


def test_only_a_changed_file_is_read_again_even_if_its_size_and_date_are_put_back(files_read, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_AFTER_NANOSECONDS", -(10**9))
    for name in "ab":
        Path(name).write_text(name)
    before = digests_of("a", "b")
    assert digests_of("a", "b") == before
    assert files_read == ["a", "b"]

    old = Path("b").stat()
    while Path("b").stat().st_ctime_ns == old.st_ctime_ns:
        Path("b").write_text("a")
        os.utime("b", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert digests_of("a", "b") == [before[0], before[0]]
    assert files_read == ["a", "b", "b"]


def test_a_file_that_was_just_written_or_is_missing_is_never_taken_on_trust(files_read):
    Path("new").write_text("new")
    assert digests_of("new", "missing") == digests_of("new", "missing")
    assert files_read == ["new", "missing"] * 2
