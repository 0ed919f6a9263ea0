"""Read the docs: their code blocks, links and anchors."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
ALL_PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
MARKDOWN = MarkdownIt().enable("table")


@dataclass
class Block:
    line: int
    language: str
    text: str
    needs_models: bool = False
    file: str = ""
    prints: str | None = None


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(markdown):
    blocks, comments, previous = [], "", None
    for token in MARKDOWN.parse(markdown):
        if token.type == "html_block":
            comments += token.content
            continue
        block = None
        if token.type == "fence" and token.info == "text" and previous and previous.language == "python":
            previous.prints = token.content
        elif token.type == "fence":
            file = re.search(r"<!-- file: (\S+) -->", comments)
            needs_models = "<!-- needs-models -->" in comments
            block = Block(token.map[0] + 1, token.info, token.content, needs_models, file[1] if file else "")
            blocks.append(block)
        comments, previous = "", block
    return blocks


def anchors_of(markdown):
    """Name each heading as GitHub does."""
    tokens, anchors = MARKDOWN.parse(markdown), set()
    for opening, heading in zip(tokens, tokens[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children if part.type != "html_inline")
            anchor = first = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{first}-{repeats}"
            anchors.add(anchor)
    return anchors


def broken_links(page):
    broken = []
    for token in MARKDOWN.parse(page.read_text(encoding="utf-8")):
        for part in token.children or []:
            link = part.attrs.get("href") or part.attrs.get("src")
            if not link or (url := urlsplit(link)).scheme:
                continue
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (url.fragment and not _has_anchor(target, unquote(url.fragment))):
                broken.append(link)
    return broken


def _has_anchor(target, anchor):
    return target.suffix == ".md" and anchor in anchors_of(target.read_text(encoding="utf-8"))
