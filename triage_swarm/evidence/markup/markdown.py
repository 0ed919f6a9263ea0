"""Markdown: CommonMark with tables, embedded HTML and front matter."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from triage_swarm.evidence.markup.blocks import Block, Outline

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^(title|version|date|description):[ \t]*(\S.*)", re.M | re.I)
# Anything else in angle brackets is a placeholder, as in "pass <name>", and stays in the text.
_FORMATTING = re.compile(r"<(!--|/?(a|b|i|u|p|em|strong|code|tt|kbd|samp|span|small|su[bp]|img)[\s/>])", re.I)
_BREAK = re.compile(r"</?(br|li|ul|ol|details|summary)[\s/>]", re.I)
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
    return MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table")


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
    line, opened = first_line, Token("", "", 0)
    for token in _parser().parse(text):
        if token.level >= _DEEPEST - 1:
            raise RecursionError("the parser drops whatever is nested deeper")
        line = first_line + token.map[0] if token.map else line
        match token.type:
            case "inline" if opened.type == "heading_open":
                outline.heading(_plain(token), line, int(opened.tag[1]))
            case "inline" if opened.tag in ("th", "td"):
                (columns if opened.tag == "th" else cells).append(_plain(token))
            case "inline":
                outline.paragraph(_plain(token), line)
            case "table_open":
                columns = []
            case "tr_close" if cells:
                outline.row(columns, cells, line)
                cells = []
            case "list_item_open":
                outline.open_item(line)
            case "list_item_close":
                outline.close_items(outline.depth - 1)
            case "code_block" if first_line == 1 < line and re.match(r"[-*+] ", token.content):
                # A list indented by four spaces: code to CommonMark, a list to its author.
                _add_document(outline, token.content, line)
            case "fence" | "code_block":
                outline.code(token.content, line)
            case "html_block":
                from triage_swarm.evidence.markup import html

                html.add_document(outline, token.content, line)
        opened = token


def _plain(inline: Token) -> str:
    parts = []
    for token in inline.children or ():
        tag = token.content if token.type == "html_inline" else ""
        if token.type in ("softbreak", "hardbreak") or _BREAK.match(tag):
            parts.append(" ")
        elif token.markup == "__" and re.search(r"__[a-z_]+__", inline.content):
            parts.append("__")  # __init__ is a name, not bold text
        elif not _FORMATTING.match(tag):
            parts.append(token.content)
    return "".join(parts)
