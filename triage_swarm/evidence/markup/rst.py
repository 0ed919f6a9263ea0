"""reStructuredText, including the Sphinx roles and directives that docutils does not know."""

import re
import textwrap

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from triage_swarm.evidence.markup.blocks import Block, Outline
from triage_swarm.evidence.markup.inline import RAISED_END, RAISED_START, strike

_ROLE = re.compile(r":([\w:.+-]+):`(.*)`", re.S)
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:-]+)::(.*)")
_NUMBERED_ROLES = {"issue", "pr", "pull", "gh", "bug", "ticket"}
_STRIKING_ROLES = {"strike", "strikethrough", "del", "s"}
_UNSEEN = (nodes.comment, nodes.target, nodes.substitution_definition, nodes.pending)
_ERROR = 3


def parse(text: str) -> list[Block]:
    outline = Outline()
    _add(outline, _tree(text), offset=0, level=0)
    return outline.blocks


def _tree(text: str) -> nodes.document:
    settings = frontend.get_default_settings(Parser)
    # A document must not pull other files into the corpus, print, or stop the reader.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight, settings.line_length_limit = "none", len(text) + 8 * text.count("\t")
    document = utils.new_document("", settings)
    Parser().parse(text, document)
    return document


def _add(outline: Outline, node: nodes.Node, offset: int, level: int) -> None:
    line = offset + next((inner.line for inner in node.findall(nodes.Element) if inner.line), 1)
    if isinstance(node, _UNSEEN):
        return
    if isinstance(node, nodes.system_message):
        _add_unparsed(outline, node, offset, level)
    elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        outline.heading(_plain(node), line - 1, level)  # docutils gives the line of the underline
    elif isinstance(node, nodes.FixedTextElement):
        outline.code(node.astext(), line)
    elif isinstance(node, nodes.TextElement | nodes.Text):
        outline.paragraph(_plain(node), line)
    elif isinstance(node, nodes.field):
        outline.paragraph(": ".join(map(_plain, node.children)), line)
    elif isinstance(node, nodes.tgroup):
        _add_table(outline, node, offset)
    elif isinstance(node, nodes.Element):
        depth = outline.depth
        if isinstance(node, nodes.list_item):
            outline.open_item(line)
        if isinstance(node, nodes.section):
            level += 1
        for child in node.children:
            _add(outline, child, offset, level)
        outline.close_items(depth)


def _add_table(outline: Outline, table: nodes.tgroup, offset: int) -> None:
    columns: list[str] = []
    for row in table.findall(nodes.row):
        cells = [_plain(cell) for cell in row.children]
        if isinstance(row.parent, nodes.thead) and not columns:
            columns = cells
        else:
            line = next((cell.line for cell in row.findall(nodes.paragraph) if cell.line), 1)
            outline.row(columns, cells, offset + line)


def _add_unparsed(outline: Outline, message: nodes.system_message, offset: int, level: int) -> None:
    """Rescue the text that docutils set aside, such as the body of `.. versionadded::`."""
    if message["level"] < _ERROR:
        return
    line = offset + message.get("line", 1)
    for source in message.findall(nodes.literal_block):
        first, _, body = source.astext().partition("\n")
        if directive := _DIRECTIVE.match(first):
            outline.paragraph(f"{directive[1]} {directive[2]}", line)
            _add(outline, _tree(textwrap.dedent(body)), line, level)
        elif re.fullmatch(r"(\W)\1+", body.strip()):
            outline.heading(first, line, level + 1)
        else:
            outline.paragraph(source.astext(), line)


def _plain(node: nodes.Node) -> str:
    if isinstance(node, nodes.problematic) and (role := _ROLE.fullmatch(node.astext())):
        label = re.sub(r"(?<=\S)\s+<[^<>]*>$", "", role[2]).lstrip("~!.")
        if role[1] in _STRIKING_ROLES:
            return strike(label)
        return f"#{label}" if role[1] in _NUMBERED_ROLES and label.isdigit() else label
    if isinstance(node, nodes.system_message):
        return ""
    if isinstance(node, nodes.superscript | nodes.footnote_reference):
        return RAISED_START + node.astext() + RAISED_END
    if isinstance(node, nodes.Element):
        text = node.child_text_separator.join(map(_plain, node.children))
        return text if _STRIKING_ROLES.isdisjoint(node["classes"]) else strike(text)
    return node.astext()
