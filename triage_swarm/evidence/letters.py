"""Compare words by their letters alone."""

import re
import unicodedata


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def bare_words(name: str) -> list[str]:
    """Return the words of a tracker's label, such as "P1 - Élevée", with no case, accents or digits."""
    return re.findall(r"[^\W\d_]+", without_accents(unicodedata.normalize("NFKD", name)).casefold())
