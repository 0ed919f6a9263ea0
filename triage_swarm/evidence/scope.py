"""The product, package or platform that a changelog's headings and file name limit an entry to."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath

WEB = "the web"
# Each name, with the systems that it covers. "Windows" needs its capital: apps have windows.
_PLATFORMS = {
    r"ios|ipados|iphones?|ipads?": {"iOS"},
    r"android": {"Android"},
    r"(?-i:Windows|WINDOWS)|(?<=on )windows|windows(?= ?\d)|^windows$|win(?:32|64| ?1[01])": {"Windows"},
    r"mac ?os(?: x)?|os ?x|mac(?:book)?|imac": {"macOS"},
    r"linux|ubuntu|debian|fedora": {"Linux"},
    r"watchos|apple watch": {"watchOS"},
    r"tvos|apple tv": {"tvOS"},
    r"web|browsers?|chrome|firefox|safari": {WEB},
    r"mobile|phones?|tablets?": {"iOS", "Android"},
    r"desktop": {"Windows", "macOS", "Linux"},
}
_PLATFORM = re.compile(rf"\b(?:{'|'.join(_PLATFORMS)})\b", re.I)
# These name a product only when they are all that a heading says: "Web", but not "Web clipper".
_EVERYDAY = re.compile(r"web|browsers?|mobile|phones?|tablets?|desktop", re.I)
_PART_OF_SUITE = re.compile(
    r"@[\w.-]+/[\w.-]+|server|client|cli|back-?end|front-?end|(?:\S+ ){1,2}(?:app|sdk|cli|plugin|extension)",
    re.I,
)
_NOT_A_NAME = re.compile(
    r"(?<![\w@/-])(?:change[-_ ]?logs?|(?:release|patch)[-_ ]?notes?|what['’]?s[-_ ]?(?:new|changed)|relnotes"
    r"|changes?|changed|news|history|releases?|released|versions?|revisions?|updates?|notes|log|product|readme|index"
    r"|(?:bug ?)?fix(?:e[sd])?|added|new|features?|improvements|known|issues|platforms?|only|specific|all"
    r"|old(?:er)?|previous|earlier|past|recent|latest|current|initial|first|stable|archived?|upgrade notice"
    r"|noteworthy|notable|major|minor|candidate|the|this|is|for|of|in|to|from|until|v?\d[\w.]*)(?![\w/-])",
    re.I,
)
_PACKAGE_FOLDERS = {"packages", "apps", "crates", "plugins", "services", "libs", "modules"}
_LONGEST_NAME = 4


def name_in(title: str) -> str:
    """Return the name in a title such as "Release notes for Kiln CLI", or nothing if it is a sentence."""
    remarks = " ".join(re.findall(r"\(([^()]*)\)", title))
    rest = _NOT_A_NAME.sub(" ", re.sub(r"\([^()]*\)|-\*-.*", " ", title))
    words = [word.strip(":,.-–—[]\"'*=#").rstrip("@/") for word in rest.split()]
    words = [word for word in words if any(map(str.isalpha, word))]
    name = " ".join(words) if len(words) <= _LONGEST_NAME else ""
    return joined([name, name_in_section(remarks) if remarks else ""])


def name_in_section(heading: str) -> str:
    """Return what a heading inside a release limits its entries to. "Fixed" and "Editor" limit nothing."""
    name = name_in(heading)
    beside_platforms = re.sub(r"\b(?:and|apps?|on)\b|\W", "", without_platforms(name), flags=re.I)
    if _PART_OF_SUITE.fullmatch(name) or (_PLATFORM.search(name) and not beside_platforms):
        return name
    return ", ".join(found for found in _PLATFORM.findall(heading) if not _EVERYDAY.fullmatch(found))


def name_in_path(source: PurePath) -> str:
    """Read MOBILE-CHANGELOG.md, android/CHANGELOG.md or packages/server/CHANGELOG.md."""
    folders = source.parts[:-1]
    names = [
        folder if parent in _PACKAGE_FOLDERS else name_in_section(folder)
        for parent, folder in zip(("", *folders), folders, strict=False)
    ]
    stem = re.sub(r"[-_.]+", " ", re.sub(r"v?\d.*", "", source.stem))
    beside_label = re.search(r"change|release ?notes|history|news", stem, re.I)
    return joined([*names, name_in(stem) if beside_label else name_in_section(stem)])


def joined(names: Iterable[str]) -> str:
    """Join names, outermost first, without those that another one repeats."""
    kept: list[str] = []
    for name in names:
        if name and not any(_words(name) <= _words(outer) for outer in kept):
            kept = [*(outer for outer in kept if not _words(outer) <= _words(name)), name]
    return " > ".join(kept)


def platforms_in(text: str) -> set[str]:
    """Return the systems that `text` names. Beside "Android", "phone" adds none."""
    named = [systems for name, systems in _PLATFORMS.items() if re.search(rf"\b(?:{name})\b", text, re.I)]
    exact = {system for systems in named if len(systems) == 1 for system in systems}
    return exact.union(*(systems for systems in named if exact.isdisjoint(systems)))


def product_words(text: str) -> set[str]:
    """Return the words of `text` that can tell one product from another, platforms aside."""
    return _words(without_platforms(text)) - {"app", "apps", "and", "on"}


@lru_cache(maxsize=4096)
def scope_of(applies_to: str) -> frozenset[str]:
    return frozenset(platforms_in(applies_to) | product_words(applies_to))


def overlap(one: str, other: str) -> bool:
    """Whether one `applies_to` is the other, or a part of it."""
    return scope_of(one) <= scope_of(other) or scope_of(other) <= scope_of(one)


def without_platforms(text: str) -> str:
    return _PLATFORM.sub(" ", text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
