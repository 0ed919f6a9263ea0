"""Help desks export bodies as HTML. Bug reports merely quote it, and must keep what they quote.

So only known tags are removed here. markup/html.py, which parses whole pages, would drop the others too.
"""

import html
import re

_BLOCKS = "p|div|br|li|ul|ol|tr|table|h[1-6]|blockquote|hr|pre|html|body"
_INLINE = "a|b|i|u|s|em|strong|span|font|code|img|td|th|tbody|thead|head|meta|sub|sup|small|center|o:p"
_ATTRIBUTES = r"(?:\s[^<>]*)?/?>"
_TAG = re.compile(rf"</?(?:({_BLOCKS})|{_INLINE}|!doctype){_ATTRIBUTES}", re.IGNORECASE)
_ENDS_A_LINE = re.compile(r"</p>|</div>|</li>|\S<br ?/?>|<br ?/?>\S", re.IGNORECASE)
_UNSEEN = re.compile(r"<(style|script|title)\b[^<>]*>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL)
_QUOTES_CODE = re.compile(r"`|\{code|\{noformat")


def body_text(body: str) -> str:
    """Return the text that an HTML body shows, and any other body as it is."""
    opens_with_tag = _TAG.match(body)
    if not opens_with_tag and (not _ENDS_A_LINE.search(body) or _QUOTES_CODE.search(body)):
        return body
    if opens_with_tag:
        body = _UNSEEN.sub("", body)
    text = html.unescape(_TAG.sub(_spacing, body))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _spacing(tag: re.Match[str]) -> str:
    is_a_block = bool(tag[1])
    if is_a_block:
        return "\n"
    return " " if tag[0].lower() in ("</td>", "</th>") else ""
