"""Class names: one spelling for each expression, and the named sets of them."""

import unicodedata

SPELLINGS = {
    "anger": ("angry",),
    "contempt": ("contemptuous",),
    "disgust": ("disgusted",),
    "fear": ("fearful", "afraid"),
    "happiness": ("happy", "joy"),
    "neutral": ("neutrality",),
    "sadness": ("sad",),
    "surprise": ("surprised",),
}
EXPRESSIONS = {spelling: label for label, others in SPELLINGS.items() for spelling in (label, *others)}

SIX = ("anger", "disgust", "fear", "happiness", "sadness", "surprise")
CLASS_SETS = {"six": SIX, "seven": (*SIX, "neutral"), "six_contempt": (*SIX, "contempt")}


def tidy(text: str) -> str:
    """Text without outer or repeated spaces, its accents composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def expression(name: str) -> str | None:
    """The label that `name` spells, if it names an expression."""
    return EXPRESSIONS.get(unicodedata.normalize("NFKC", name).strip(" .").casefold())


def canonical(name: str) -> str:
    """An expression's own label; any other name as it is."""
    return expression(name) or tidy(name)
