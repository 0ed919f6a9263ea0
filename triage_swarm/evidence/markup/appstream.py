"""AppStream XML, in which Linux applications describe themselves and their releases."""

import datetime as dt
from xml.parsers import expat

from triage_swarm.errors import UserError
from triage_swarm.evidence.markup.blocks import Block, Outline

_REMARKS = {"development": "(prerelease)", "snapshot": "(unreleased)"}


def parse(text: str) -> list[Block]:
    reader = _AppStreamReader()
    try:
        reader.parser.Parse(text, True)
    except expat.ExpatError as error:
        raise UserError(f"it is not well-formed XML: {error}") from error
    return reader.outline.blocks


class _AppStreamReader:
    def __init__(self) -> None:
        self.outline = Outline()
        self.parser = expat.ParserCreate()
        self._open: list[str] = []
        self._text: list[str] = []
        self._line = 1
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entity

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        # Older templates mark the text to translate as <_p>.
        is_english = attributes.get("xml:lang", "en") in ("en", "C")
        is_translation = not is_english or self._open[-1:] == ["translation"]
        self._open.append("translation" if is_translation else tag.lstrip("_"))
        if self._open[-1] in ("name", "p", "li", "issue"):
            self._text.clear()
            self._line = self.parser.CurrentLineNumber
        elif self._open[-1] == "releases":
            self.outline.heading("Releases", self.parser.CurrentLineNumber, 2)
        elif self._open[-2:] == ["releases", "release"]:
            remark = _REMARKS.get(attributes.get("type", ""), "")
            title = f"Version {attributes.get('version', '')} {_date(attributes)} {remark}"
            self.outline.heading(title, self.parser.CurrentLineNumber, 3)

    def _end(self, tag: str) -> None:
        match self._open[-2:]:
            case ["component" | "application", "name"]:
                self.outline.heading("".join(self._text), self._line, 1)
            case ["description", "p"]:
                self.outline.paragraph("".join(self._text), self._line)
            case ["ul" | "ol", "li"]:
                self.outline.open_item(self._line)
                self.outline.paragraph("".join(self._text), self._line)
                self.outline.close_items(0)
            case ["issues", "issue"]:
                self.outline.paragraph(f"Resolved {''.join(self._text)}", self._line)
        self._open.pop()

    def _refuse_entity(self, *declaration: object) -> None:
        raise UserError("it declares XML entities, which AppStream does not use; write their text out")


def _date(release: dict[str, str]) -> str:
    seconds = release.get("timestamp", "")
    if seconds.isdecimal() and len(seconds) <= 10:
        return dt.datetime.fromtimestamp(int(seconds), dt.UTC).date().isoformat()
    return release.get("date", "").partition("T")[0]
