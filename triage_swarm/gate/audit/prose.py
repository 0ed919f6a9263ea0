"""Cut a document into sentences, and lift the citations out of each."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from triage_swarm.evidence.markup import read_blocks
from triage_swarm.gate.claims import Citation
from triage_swarm.gate.sentences import split_sentences
from triage_swarm.gate.statements import AUTHOR_AND_YEAR
from triage_swarm.gate.words import words

_LINES = r"(?::L?|#L|,? lines? )\d{1,9}(?:[-–]L?\d{1,9}|#\d+)?"
_FILE = r"\w[\w./-]{0,200}\.(?:mdx?|markdown|rst|txt|html?|adoc|pdf|docx?|csv)(?![\w-])"
_DEFINITION = re.compile(r"^ {0,3}\[(\^?[^\[\]\n]+)\]: +(\S+|\S.*)(?: \".*\")? *$", re.M)
_LINK = re.compile(
    r"(?<!!)\[(?P<a>[^\[\]]*)\]\(<?(?P<a_to>[^()\s>]+)[^()]*\)|`(?P<b>[^`<>]*)<(?P<b_to>[^`<>\s]+)>`__?"
    r"|<a\s[^<>]*?href=[\"'](?P<c_to>[^\"']+)[\"'][^<>]*>(?P<c>(?:[^<]|<(?!/?a\b))*)</a>"
)
_REFERENCE_LINK = re.compile(r"(?:\[([^\[\]]*[a-z ]{3}[^\[\]]*)\])?\[(\^?[^\[\]\n]+)\]")
_BRACKETS = re.compile(r"\[([^\[\]]+)\]|\(([^()]+)\)")
# While the markup is parsed, a citation is held in the text as its number between these two characters.
_HELD = re.compile("\ue000(\\d+)\ue001")
_RUN = "\ue000\\d+\ue001(?:(?:[,; ]|and )*\ue000\\d+\ue001)*"
_POINTER = r"see(?: also)?|per|sources?:|cites?:?|citations?:|according to|from|in"
_CITATION_WITH_LEAD_IN = re.compile(
    rf"(?:\b(?:as )?(?:(?:noted|stated|described|listed) )?(?:{_POINTER}) |^)(?:the )?{_RUN}"
    rf"(?:,| (?:says|states|notes|shows|confirms|reports)(?: that)?)?|{_RUN}",
    re.I,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    # The line on which its paragraph, bullet or row starts.
    line: int
    citations: tuple[Citation, ...] = ()
    is_heading: bool = False
    is_item: bool = False


def read_sentences(document: str, suffix: str, names: Collection[str]) -> list[Sentence]:
    """`names` are the corpus's files and ticket ids, which count as citations wherever they appear."""
    holder = _CitationHolder(names)
    sentences: list[Sentence] = []
    for block in read_blocks(holder.hold_links(document), suffix):
        if block.kind == "code" or block.struck:
            continue
        # A citation after the full stop belongs to the sentence before it.
        text = re.sub(rf"([.!?][\"”]?) ?({_RUN})(?! [a-z])", r" \2\1", holder.hold_mentions(block.text))
        for written in split_sentences(text):
            cited = tuple(dict.fromkeys(holder.held[int(number)] for number in _HELD.findall(written)))
            if words(bare := _without_citations(written)):
                sentences.append(
                    Sentence(bare, block.line, cited, block.kind == "heading", block.kind == "item")
                )
            elif sentences:
                sentences[-1] = replace(sentences[-1], citations=sentences[-1].citations + cited)
    return sentences


def _without_citations(text: str) -> str:
    text = re.sub(r"\(\s*\)|\[\s*\]", "", _CITATION_WITH_LEAD_IN.sub("", text))
    return re.sub(r"[ ,;]+(?=[.,;:!?](?: |$))", "", " ".join(text.split())).strip(" ,;")


class _CitationHolder:
    def __init__(self, names: Collection[str]) -> None:
        self.held: list[Citation] = []
        self._names = names

    def hold_links(self, document: str) -> str:
        """Set links and footnotes aside before the markup parser discards their addresses."""
        document = re.sub("[\ue000\ue001]", "", re.sub(r"\r\n?", "\n", document))
        definitions = {
            label: target
            for label, target in _DEFINITION.findall(document)
            if " " not in target or label.lstrip("^").isdigit() or label.startswith("^")
        }
        document = _DEFINITION.sub(lambda line: "" if line[1] in definitions else line[0], document)

        def link(found: re.Match[str]) -> str:
            label, target = next((found[n], found[f"{n}_to"]) for n in "abc" if found[f"{n}_to"])
            return self._link(label, target) + "\n" * (found[0].count("\n") - label.count("\n"))

        def reference(found: re.Match[str]) -> str:
            if found[2] not in definitions:
                return found[0]
            target = definitions[found[2]]
            named = re.search(rf"https?://[^\s)>]+|{_FILE}(?:{_LINES})?", target)
            return self._link(found[1] or found[2], named[0] if named else target)

        return _REFERENCE_LINK.sub(reference, _LINK.sub(link, document))

    def hold_mentions(self, text: str) -> str:
        text = _BRACKETS.sub(self._bracketed, text)
        return re.sub(
            rf"https?://[^\s<>()]*[^\s<>().,;]|(?<![\w./-])(?P<name>\w(?:[\w./-]*\w)?)(?P<lines>{_LINES})?",
            self._mention,
            text,
        )

    def _link(self, label: str, target: str) -> str:
        if target.startswith(("#", "mailto:")):
            return label
        only_points = re.fullmatch(rf"\W*(\d*|\^.*|source|ref|link|here|{_FILE}({_LINES})?)\W*", label, re.I)
        return ("" if only_points or label in self._names else f"{label} ") + self._hold(unquote(target))

    def _bracketed(self, found: re.Match[str]) -> str:
        """Brackets that hold nothing but sources are citations, whether or not those sources exist."""
        inside = re.sub(rf"^(?:{_POINTER}) ", "", found[1] or found[2], flags=re.I)
        citations = list(self._listed(inside, square=bool(found[1])))
        if not citations or None in citations:
            return found[0]
        return " ".join(self._hold(each.source, each.quote) for each in citations if each)

    def _listed(self, text: str, square: bool) -> Iterator[Citation | None]:
        # In round brackets, a number or a code is more often an aside than a citation.
        codes = r"|\^?\d{1,3}(?![\w.])|[A-Za-z]+-\d+" if square else ""
        source = re.compile(
            rf"({_FILE}(?:{_LINES})?|{AUTHOR_AND_YEAR}{codes})"
            r"(?:[:,]? [\"“]([^\"”]+)[\"”])?(?:[,;] ?| and |$)"
        )
        position = 0
        while position < len(text) and (found := source.match(text, position)):
            yield Citation(source=found[1], quote=found[2] or "")
            position = found.end()
        if position < len(text):
            yield None

    def _mention(self, found: re.Match[str]) -> str:
        """In running text, setup.txt may be the sentence's subject, so it takes more to be a source."""
        if name := found["name"]:
            before = found.string[max(0, found.start() - 20) : found.start()]
            pointed = found["lines"] or re.search(r"\b(see|per|sources?:|according to) $", before, re.I)
            known = name in self._names and (pointed or not (name.isdigit() or name.isalpha()))
            if not (known or (pointed and re.fullmatch(_FILE, name))):
                return found[0]
        return self._hold(found[0])

    def _hold(self, source: str, quote: str = "") -> str:
        source = re.sub(r"(?::L|#L|,? lines? )(?=\d)", ":", source) if "://" not in source else source
        self.held.append(Citation(source=source, quote=quote))
        return f"\ue000{len(self.held) - 1}\ue001"
