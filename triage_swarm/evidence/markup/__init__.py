"""One reader per markup language. Each turns a document into the same flat list of blocks."""

import re
from importlib import import_module

from triage_swarm.errors import UserError
from triage_swarm.evidence.markup.blocks import Block
from triage_swarm.evidence.markup.inline import without_marks

READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".rst": "rst",
    ".html": "html",
    ".htm": "html",
    ".txt": "plain",
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".org": "org",
    ".rdoc": "plain",
    "": "plain",
}
# What gives a format away where the suffix does not.
_SIGNS = {
    "appstream": re.compile(r"\A\s*(?=<)(?s:.*)<(component|application|releases)[\s>]"),
    "wordpress": re.compile(
        r"\A\s*===[^=\n]+===(?s:.*)^(?i:stable tag:|contributors:|== ?\w[^=\n]*==)", re.M
    ),
    "org": re.compile(r"^#\+title:|-\*-.*\borg\b.*-\*-", re.I | re.M),
    "markdown": re.compile(r"\A(?s:.{0,2000}?)^#{2,6} (\w.*[^#\n]$|\[)", re.M),
}


def read_blocks(text: str, suffix: str) -> list[Block]:
    """Parse `text` as its file suffix says. A parser is imported only when a file needs it."""
    text = re.sub(r"\r\n?", "\n", without_marks(text)).replace("\N{NO-BREAK SPACE}", " ")
    reader = READERS.get(suffix.lower(), "plain")
    if reader == "plain":
        reader = next((name for name, sign in _SIGNS.items() if sign.search(text[:4000])), reader)
    try:
        blocks: list[Block] = import_module(f"{__name__}.{reader}").parse(text)
    except RecursionError as error:
        raise UserError("its lists or quotes are nested too deeply to read; flatten them") from error
    return blocks
