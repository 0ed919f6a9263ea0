"""Which HTML elements are open at a point in a document."""

import re
from collections import Counter

_STRIKING = {"s", "del", "strike"}
_EMPTY = {"br", "hr", "img", "input", "meta", "link", "col", "wbr"}
# The open elements that a start tag closes.
_CLOSES = {
    **{tag: {"p"} for tag in ("p", "div", "ul", "ol", "dl", "table", "h1", "h2", "h3", "h4", "h5", "h6")},
    "li": {"p", "li"},
    "dt": {"p", "dt", "dd"},
    "dd": {"p", "dt", "dd"},
    "td": {"p", "td", "th"},
    "th": {"p", "td", "th"},
    "tr": {"p", "td", "th", "tr"},
    "tbody": {"p", "td", "th", "tr", "thead"},
}


class OpenElements:
    """The elements around the text being read, and whether one of them strikes it."""

    def __init__(self) -> None:
        self.striking_classes = {"line-through", "strike", "strikethrough", "text-decoration-line-through"}
        self._stack: list[tuple[str, bool]] = []
        self._counts: Counter[str] = Counter()

    def __contains__(self, tag: str) -> bool:
        return self._counts[tag] > 0

    @property
    def struck(self) -> bool:
        return bool(self._stack) and self._stack[-1][1]

    def open(self, tag: str, attributes: dict[str, str]) -> None:
        while self._stack and self._stack[-1][0] in _CLOSES.get(tag, ()):
            self.close(self._stack[-1][0])
        strikes = (
            tag in _STRIKING
            or "line-through" in attributes.get("style", "").lower()
            or not self.striking_classes.isdisjoint(attributes.get("class", "").split())
        )
        if tag not in _EMPTY:
            self._stack.append((tag, strikes or self.struck))
            self._counts[tag] += 1

    def close(self, tag: str) -> None:
        """Close the innermost `tag`, and all that is still open inside it."""
        while tag in self:
            closed, _ = self._stack.pop()
            self._counts[closed] -= 1
            if closed == tag:
                return

    def read_style_sheet(self, css: str) -> None:
        for rule in css.split("}"):
            selectors, _, declarations = rule.rpartition("{")
            if "line-through" in declarations:
                self.striking_classes.update(re.findall(r"\.([\w-]+)\s*(?:,|$)", selectors))
