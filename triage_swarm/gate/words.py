"""Plain-text basics that every question shares: one spelling for punctuation, and words as stems."""

import re
import threading
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from triage_swarm.evidence.letters import without_accents

_PUNCTUATION = str.maketrans("‘’‚“”„‐‑–−", "'''\"\"\"----", "\u00ad\u200b\u200c\u200d\ufeff")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)")
_WORD = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+")
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after also am an and are as at be because been before being both but by can could d did do
        does during each for from had has have having he her here him his how i if in into is it its itself
        just ll m may me might more most my n no nor not now of on once one onto or other our out over re s
        she should so some such t than that the their them then there these they this those through to too
        under until up us ve very was we were what when where whether which while who whom whose why will
        with would yet you your""",
    )
)
_stemmer = Stemmer("english", 0)
_stemming = threading.Lock()


def tidy(text: str) -> str:
    """Return the text with straight quotes, plain hyphens, and links reduced to their words."""
    # Normalising would turn a footnote's raised 1 into one more digit.
    text = re.sub(r"(?<=[\d%])[¹²³⁴⁵⁶⁷⁸⁹]", "", _UNPRINTABLE.sub("", text))
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    # A word that a PDF broke over two lines.
    text = re.sub(r"(?<=[a-z]{2})(?:-\s| -\n)(?!(?:and|or|to)\b)(?=[a-z]{2})", "", text)
    text = re.sub(r"[^\S\n]+", " ", _LINK.sub(r"\1", text))
    text = re.sub(r"``(\S[^`\n]{0,200})``", r"`\1`", text)
    # Corpora that were split into tokens write `` and '' for quotes, and put a space before punctuation.
    text = re.sub(r"`` ?| ''", '"', text)
    text = re.sub(r" (?=[,.;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($]) ", "", text)
    return text.strip()


def without_emphasis(text: str) -> str:
    return re.sub(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])(.{1,300}?)(?<=[^\s*])\1(?![\w*])", r"\2", text)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(without_accents(word)))


@lru_cache(maxsize=512)
def stems(text: str) -> frozenset[str]:
    """Return the stems of the words that carry meaning."""
    return frozenset(stem(word) for word in set(words(text)) - FUNCTION_WORDS)


def shorten(text: str, limit: int = 160) -> str:
    """Quote a text on one line, for a reason."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= limit else f'"{line[:limit]}..."'
