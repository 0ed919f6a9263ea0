"""The words of a description in Jira Cloud's document format, ADF."""

from typing import Any

from triage_swarm.evidence.exports.dates import parse_date

_INLINE_NODES = {
    *("text", "mention", "emoji", "status", "date", "placeholder"),
    *("inlineCard", "inlineExtension", "mediaInline"),
}
# Mentions, emoji, statuses, links, folded sections and pictures keep their words in one of these.
_SHOWN_ATTRIBUTES = ("text", "shortName", "url", "title", "alt")


def adf_text(node: Any) -> str:
    if not isinstance(node, dict):
        return ""
    kind, content = str(node.get("type")), node.get("content")
    children = [adf_text(child) for child in content] if isinstance(content, list) else []
    if kind in _INLINE_NODES:
        return _own_text(node)
    if kind == "tableRow":
        return " | ".join(" ".join(cell.split()) for cell in children) + "\n"
    if kind == "codeBlock":
        return f"```\n{''.join(children)}\n```\n"
    text = "\n".join(filter(None, [_own_text(node), "".join(children)]))
    return text if text.endswith("\n") else f"{text}\n"


def _own_text(node: dict[str, Any]) -> str:
    attributes = node.get("attrs")
    if "text" in node or not isinstance(attributes, dict):
        return str(node.get("text", ""))
    if moment := parse_date(str(attributes.get("timestamp", "")), "dmy"):
        return moment.date().isoformat()
    return next((str(attributes[name]) for name in _SHOWN_ATTRIBUTES if attributes.get(name)), "")
