"""Plain-text basics that every question shares: one spelling for punctuation, and words as stems."""

import re
import threading
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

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
# The language library misses short sentences whose long words are spelt as in English.
_NOT_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """le la les La Le Les est une un du des et pas dans el El es los las una del en de fue que il Il di è
        não foi um der Der Die das Das ist nicht und ein eine von wurde het een niet""",
    )
)
_stemmer = Stemmer("english", 0)
_stemming = threading.Lock()


def tidy(text: str) -> str:
    """Return the text with straight quotes, plain hyphens, and links reduced to their words."""
    text = unicodedata.normalize("NFKC", _UNPRINTABLE.sub("", text)).translate(_PUNCTUATION)
    text = re.sub(r"[^\S\n]+", " ", _LINK.sub(r"\1", text))
    text = re.sub(r"``(\S[^`\n]{0,200})``", r"`\1`", text)
    # Corpora that were split into tokens write `` and '' for quotes, and put a space before punctuation.
    text = re.sub(r"`` ?| ''", '"', text)
    text = re.sub(r" (?=[,.;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($]) ", "", text)
    return text.strip()


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    bare = "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )
    with _stemming:
        return str(_stemmer.stemWord(bare))


@lru_cache(maxsize=64)
def stems(text: str) -> frozenset[str]:
    """Return the stems of the words that carry meaning."""
    return frozenset(stem(word) for word in set(words(text)) - FUNCTION_WORDS)


def shorten(text: str, limit: int = 160) -> str:
    """Quote a text on one line, for a reason."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= limit else f'"{line[:limit]}..."'


def foreign_language(text: str) -> str | None:
    """Name the text's language, unless it is English or too short to tell."""
    import pycld2

    # Code says nothing about the language around it.
    prose = re.sub(r"`[^`]*`|(?<!\S)[!-~]*[!-~][\d_./=(-][!-~]+", " ", text)
    letters = "".join(letter if unicodedata.category(letter)[0] in "LM" else " " for letter in prose)
    english = {word for word in words(letters) if word in FUNCTION_WORDS and len(word) > 2}
    if len(english) > max(1, len(words(letters)) / 8):
        return None
    # On a few words the library will only guess, and it takes a list of names for any language.
    guess = not letters.isascii() or sum(word.islower() for word in letters.split()) > 1
    name, code, *_ = pycld2.detect(letters, isPlainText=True, bestEffort=guess, hintLanguage="en")[2][0]
    if code not in {"en", "un", "sco"}:
        return str(name).title()
    tokens = set(letters.split())
    return "another language" if len(tokens & _NOT_ENGLISH) > max(1, len(tokens & FUNCTION_WORDS)) else None
