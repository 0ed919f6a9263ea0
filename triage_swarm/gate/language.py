"""An English model scores other languages too, but its scores then mean nothing."""

import re
import unicodedata

from triage_swarm.gate.words import FUNCTION_WORDS, words

# How many times likelier than English, as a logarithm, another language must be. Lists of names and terse
# English fall short of it.
MARGIN = 20
FEWEST_LATIN_WORDS = 2
# Text with these is English, which spares loading the language model. Those left out are also foreign words.
_ENGLISH = {word for word in FUNCTION_WORDS if len(word) > 2} - {"also", "but", "her", "once", "was", "will"}


def is_foreign(text: str) -> bool:
    """Say whether the text is in another language than English. A few words are too little to tell."""
    # Code says nothing about the language around it.
    prose = re.sub(r"`[^`]*`|(?<!\S)[!-~]*[!-~][\d_./=(-][!-~]+", " ", text)
    letters = "".join(letter if unicodedata.category(letter)[0] in "LM" else " " for letter in prose)
    if sum(word in _ENGLISH for word in words(letters)) > len(words(letters)) / 14:
        return False
    is_latin = all(letter < "\u0250" for letter in letters)
    if is_latin and sum(word.islower() for word in letters.split()) < FEWEST_LATIN_WORDS:
        return False
    import py3langid

    scores = dict(py3langid.rank(letters))
    return bool(max(scores.values()) - scores["en"] > MARGIN)
