"""Keep keys and an address's credentials out of a server's words, however it has encoded or cut them."""

import base64
import html
import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus, urlsplit

# Any run of this many characters of a secret gives part of it away.
TELLING_LENGTH = 8
# A secret shorter than this turns up inside ordinary words, so it is hidden only where it stands alone.
DISTINCT_LENGTH = 4
# Some gateways take their token as a part of the path. No part of an API's own path is this long.
PATH_TOKEN_LENGTH = 20
NESTED_ENCODINGS = 3


def credentials_in(url: str) -> list[str]:
    parts = urlsplit(url)
    user, password = parts.username or "", parts.password or ""
    found = [user, password, *(pair.split("=", 1)[-1] for pair in parts.query.split("&"))]
    found += [name for name in parts.path.split("/") if len(name) >= PATH_TOKEN_LENGTH]
    if user or password:
        basic = base64.b64encode(unquote(f"{user}:{password}").encode())
        found.append(basic.decode())
    return [each for each in found if each]


def redacted(text: str, secrets: Iterable[str]) -> str:
    """Return `text` decoded and on one line, with `[secret]` for each word that shows part of a secret."""
    patterns = [_pattern(word) for secret in secrets for word in _decoded(secret).split()]
    words = _decoded(text).split()
    return " ".join("[secret]" if any(each.search(word) for each in patterns) else word for word in words)


def _pattern(secret: str) -> re.Pattern[str]:
    if len(secret) < DISTINCT_LENGTH:
        return re.compile(rf"(?<![a-z0-9]){re.escape(secret)}(?![a-z0-9])", re.I)
    starts = range(max(1, len(secret) - TELLING_LENGTH + 1))
    return re.compile("|".join(re.escape(secret[start : start + TELLING_LENGTH]) for start in starts), re.I)


def _decoded(text: str) -> str:
    """Undo the escapes of URLs, HTML and JSON. Secrets get the same treatment, so the two still match."""
    for _ in range(NESTED_ENCODINGS):
        text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
        text = html.unescape(unquote_plus(text))
    # JSON writes a character beyond U+FFFF as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\\", "").replace("+", " ")
