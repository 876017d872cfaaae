"""Signs that a table of samples does not mean what its maker thinks."""

from collections.abc import Iterator

import pandas as pd

from fer_bench.core.errors import listing


def doubts(samples: pd.DataFrame) -> Iterator[str]:
    named = samples.subject[samples.subject != ""]
    if 0 < len(named) < len(samples):
        nameless = samples.path[samples.subject == ""]
        yield f"{len(nameless)} images have no subject: {listing(nameless, 4)}."
    subjects = pd.Series(sorted(set(named)), dtype=object)
    bare = subjects.str.replace(r"(?<!\d)0+(?=\d)", "", regex=True)
    if len(alike := subjects[bare.duplicated(keep=False)]):
        yield f"These subjects differ only in leading zeros, and count as different people: {listing(alike)}."
    if len(subjects) == len(samples) > 10:
        yield "Every image has a subject of its own. If people recur, that is wrong and the result too high."
    copies = samples[samples.digest.duplicated(keep=False)]
    if len(torn := copies.path[copies.groupby("digest").label.transform("nunique") > 1]):
        yield f"{len(torn)} files have a copy with another label: {listing(torn, 4)}."
