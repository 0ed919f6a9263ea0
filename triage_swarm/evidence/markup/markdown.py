"""Markdown: CommonMark with tables, embedded HTML and front matter."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from triage_swarm.evidence.markup import html, inline
from triage_swarm.evidence.markup.blocks import Block, Outline
from triage_swarm.evidence.markup.html_elements import OpenElements

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^(title|version|date|description):[ \t]*(\S.*)", re.M | re.I)
# Anything else in angle brackets is a placeholder, as in "pass <name>", and stays in the text.
_FORMATTING = re.compile(
    r"<(?P<closing>/?)(?P<name>[abiups]|em|strong|code|tt|kbd|samp|span|small|su[bp]|img|del|strike|ins)[\s/>]",
    re.I,
)
_ATTRIBUTE = re.compile(r"""\s([\w-]+)=(["'])(.*?)\2""")
_FOOTNOTE = re.compile(r"\[\^[^\s\]]+\]:")
_BREAK = re.compile(r"</?(br|li|ul|ol|details|summary)[\s/>]", re.I)
_ONLY_AN_ICON = re.compile(r"(?:\s*(?:<sup>[^<>]*|<[^<>]*>|\[\^\w+\])){1,8}\s*")
_DEEPEST = 32


def parse(text: str) -> list[Block]:
    outline = Outline()
    if front := _FRONT_MATTER.match(text):
        _add_front_matter(outline, front[1])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    _add_document(outline, text, first_line=1)
    return outline.blocks


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.block.ruler.before("reference", "footnote", _footnote, {"alt": ["paragraph", "reference"]})
    return parser


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Make "[^1]: text" a paragraph of its own. CommonMark would take it for a link's address."""
    if not _FOOTNOTE.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return silent or paragraph(state, start, end, silent)


def _add_front_matter(outline: Outline, text: str) -> None:
    fields = {name.lower(): value.strip("\"' ") for name, value in _FIELD.findall(text)}
    version = f"Version {fields['version']}" if "version" in fields else ""
    outline.heading(fields.get("title", version), 1, level=0)
    if "date" in fields:
        outline.paragraph(f"Date: {fields['date']}", 1)
    outline.paragraph(fields.get("description", ""), 1)


def _add_document(outline: Outline, text: str, first_line: int) -> None:
    columns: list[str] = []
    cells: list[str] = []
    embedded = html.HtmlReader(outline)
    line, opened = first_line, Token("", "", 0)
    for token in _parser().parse(text):
        if token.level >= _DEEPEST - 1:
            raise RecursionError("the parser drops whatever is nested deeper")
        line = first_line + token.map[0] if token.map else line
        match token.type:
            case "inline" if opened.type == "heading_open":
                outline.heading(_plain(token, embedded.elements.struck), line, int(opened.tag[1]))
            case "inline" if opened.tag in ("th", "td"):
                (columns if opened.tag == "th" else cells).append(_plain(token, embedded.elements.struck))
            case "inline":
                outline.paragraph(_plain(token, embedded.elements.struck), line)
            case "table_open":
                columns = []
            case "tr_close" if cells:
                outline.row(columns, cells, line)
                cells = []
            case "list_item_open":
                outline.open_item(line)
            case "list_item_close":
                outline.close_items(outline.depth - 1)
            case "code_block" if first_line == 1 and line > 1 and re.match(r"[-*+] ", token.content):
                # A list indented by four spaces: code to CommonMark, a list to its author.
                _add_document(outline, token.content, line)
            case "fence" | "code_block":
                outline.code(token.content, line)
            case "html_block":
                embedded.read(token.content, line)
        opened = token


def _plain(content: Token, struck: bool) -> str:
    parts = []
    elements = OpenElements()
    for token in content.children or ():
        text = token.content
        if token.type == "s_open":
            elements.open("s", {})
        elif token.type == "s_close":
            elements.close("s")
        elif token.type in ("softbreak", "hardbreak"):
            text = " "
        elif token.markup == "__" and re.search(r"__[a-z_]+__", content.content):
            text = "__"  # __init__ is a name, not bold text
        elif token.type == "html_inline":
            text = _read_tag(text, elements, content.content)
        elif token.type == "text":
            text = inline.strike_as_typed(text)
        parts.append(inline.strike(text) if text and (struck or elements.struck) else text)
    return "".join(parts)


def _read_tag(markup: str, elements: OpenElements, around: str) -> str:
    """Open or close the element, and return the text that stands for its tag."""
    if _BREAK.match(markup):
        return " "
    tag = _FORMATTING.match(markup)
    if tag is None or (markup == "<s>" and "</s>" not in around):
        return "" if markup.startswith("<!--") else markup
    name = tag["name"].lower()
    if tag["closing"]:
        elements.close(name)
        return inline.RAISED_END if name == "sup" else ""
    attributes: dict[str, str] = {key.lower(): value for key, _, value in _ATTRIBUTE.findall(markup)}
    elements.open(name, attributes)
    # In a cell of its own, an icon is the value.
    label = attributes.get("aria-label") or attributes.get("alt", "")
    if label and _ONLY_AN_ICON.fullmatch(around):
        return label
    return inline.RAISED_START if name == "sup" else ""
