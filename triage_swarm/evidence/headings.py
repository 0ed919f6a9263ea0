"""What a changelog's heading says: which release, when, and whether it is out."""

import re
from dataclasses import dataclass

from triage_swarm.evidence import remarks, scope
from triage_swarm.evidence.records import HeldBack
from triage_swarm.evidence.release_dates import DATE, MONTH, take_date

# This finds a release's name, and keeps its spelling. gate/versions.py is what puts versions in order.
_VERSION_AS_WRITTEN = re.compile(
    r"(?<![\w.])(?P<v>v\.?)?(?P<number>\d+(?:\.(?:\d+|x\b))*"
    r"(?:[-.~_ ]?(?:alpha|beta|rc|dev|pre(?:view)?|post|snapshot|stable|next|canary|nightly|trial)"
    r"(?:[.-]?\d+| \d\d?(?![.\d]))?\b"
    r"|[-~+_]+\d[\w.+~]*|[-.]?[a-z]\d*\b|\+[\w.]+)*)(?:[.-](?:GA|Final|RELEASE)\b)?(?!\w)",
    re.I,
)
_NOT_OUT = re.compile(
    r"\b(?:un-?released|not (?:yet )?(?:released|shipped|published)|tb[adc]|coming (?:soon|next)"
    r"|(?:in|under)[- ]development|(?:next|future) (?:release|version)s?|to be (?:released|announced)"
    r"|(?:\d{4}|y{4}|x{4})-(?:\d\d|xx|mm|\?\?)-(?:xx|dd|\?\?)|xx-xx-\w{4})(?!\w)"
    r"|(?:\?\? \?{3} (?:\d{4}|\?{4})|\?{4}(?:-\?\?)*)"
    # These words also name features, as in "2.1.0: Scheduled exports", so they must stand apart.
    r"|(?:\b(?:is|release|currently) |(?<![a-z] ))\b(?:upcoming|forthcoming|planned|scheduled|expected"
    r"|pending|draft|wip|eta|roadmap|in[- ]progress|coming)\b"
    rf"(?! +(?!(?:for|in|on|to|release|version|changes|early|mid|late|next)\b|{MONTH})[a-z]{{2}})",
    re.I,
)
_BRANCH = re.compile(r"\b(?:main|master|trunk|head|v?next|dev|develop|development|nightly|future)\b", re.I)
_WORKING_VERSION = re.compile(r"(?:dev\d*|snapshot|next)$", re.I)
_PRERELEASE_VERSION = re.compile(
    r"alpha|beta|rc|pre|dev|snapshot|next|canary|nightly|trial|\d(?:[ab_]|[-.]m)\d", re.I
)
_WITHDRAWN = re.compile(r"\b(?:yanked|withdrawn)\b(?! [a-z]+s\b)", re.I)
_RANGE_START = re.compile(r"\b(change[sd] )(?:from|between) .*?\d.*? (?:to|and) ", re.I)
_OPEN_RANGE = re.compile(r"\+(?!\w)| (?:and|or) (?:later|newer|above|up|earlier|older|below)\b", re.I)
_SINCE = re.compile(r"changes since v?\d", re.I)
_LABEL = re.compile(
    r"\b(?:(?:noteworthy |major |overview of )?change[sd]|what['’]?s (?:new|changed)|new(?= in)|news"
    r"|change ?log|(?:release|patch) notes?)(?: (?:in|for|with))?\b|\b(?:version|release|ver|build)\b",
    re.I,
)
_FILLER = re.compile(
    r"\b(?:released?|published|date|on|general availability|ga|stable|latest|current|lts|final|notes?"
    r"|hotfix|patch|yet|version|changes|for|this|was)\b",
    re.I,
)
_NOT_A_PRODUCT = re.compile(
    r"\b(?:to|in|on|of|with|from|since|before|after|and|or|step|section|chapter|how|why|about|fix(?:e[sd])?"
    r"|(?:install|upgrad|updat|migrat|requir|support|remov|deprecat)\w*|using|add(?:ed)?|bump|drop|use)\b",
    re.I,
)
_CHANGE_WORDS = (
    r"(?:add(?:ed|itions)|change[sd]|(?:bug ?|hot)?fix(?:e[sd])?|bugs|remov(?:ed|als?)|deprecat(?:ed|ions?)"
    r"|security|features?|improve(?:d|ments?)|enhancements?|performance|breaking|new|resolved|highlights"
    r"|documentation|docs|dependenc(?:y|ies)|misc(?:ellaneous)?|other|internals?|chores?|reverts|tests"
    r"|refactor(?:ing|s)?|build system|maintenance|updated|known (?:issues?|bugs?|problems?|limitations?))"
)
_CHANGE_WORD = re.compile(rf"\b{_CHANGE_WORDS}\b", re.I)
_CHANGE_LABEL = re.compile(
    rf"\W*(?:(?:bug|major|minor|patch|notable|incompatible|api|what['’]s) )?"
    rf"{_CHANGE_WORDS}(?:(?: and| &|,)? (?:{_CHANGE_WORDS}|issues))*[]: ]*",
    re.I,
)
_KNOWN_ISSUES = re.compile(r"\b(?:known|open|unresolved)[-_ ]?(?:issue|bug|problem|limitation)s?\b", re.I)
_SOLVED = re.compile(r"\b(?:fix|resolved|closed)", re.I)
_STATUS = re.compile(
    r"\W*((un)?released|release date|published|status|((note|warning)\W+)?this (release|version) (is|was|has)"
    r"|(planned|expected|scheduled) (for|release|in|on))\b",
    re.I,
)
LONGEST_HEADING = 200


@dataclass(frozen=True)
class Release:
    version: str | None = None
    # As written, since 03/04/2024 can be read only beside the file's other dates.
    date: str = ""
    # What its heading, or a line below that, says of it.
    marked: HeldBack = ""
    # False for "Acme 2.1" or "2.1 Exports": a release in a changelog, but a topic anywhere else.
    certain: bool = True
    # Whether the heading has more to say than version, date and state.
    remark: bool = False
    product: str = ""
    # The product and the platform, as written.
    applies_to: str = ""

    @property
    def held_back(self) -> HeldBack:
        if self.marked:
            return self.marked
        if not self.date and _WORKING_VERSION.search(self.version or ""):
            return "unreleased"
        return "prerelease" if _PRERELEASE_VERSION.search((self.version or "").partition("+")[0]) else ""


def read_release(heading: str) -> Release | None:
    """Return the release that `heading` opens, if it reads like one."""
    if len(heading) > LONGEST_HEADING:
        return None
    if _SINCE.match(heading) and not DATE.search(heading):
        return Release(marked="unreleased", certain=False)
    text = _RANGE_START.sub(r"\1", re.sub(r"(?<!\.\d\d)_|_(?!\d\d\b)", " ", heading))
    date, rest = take_date(text)
    state, rest = _take_state(rest)
    not_out = state == "unreleased" and bool(_NOT_OUT.search(text))
    version = next(
        (found for found in _VERSION_AS_WRITTEN.finditer(rest) if _is_version(found, bool(date))), None
    )
    if version is None:
        rest, branches = _BRANCH.subn(" ", rest)
        if not (date or not_out or branches):
            return None
        remark = _has_words(rest)
        if remark and not (date and text.startswith(date)) and "unreleased" not in text.lower():
            return None
        state = state or ("unreleased" if branches and not remark else "")
        certain = not remark and bool(date or not_out)
        return Release(None, date, state, certain, remark, applies_to=scope.name_in_section(rest))
    before, after = rest[: version.start()], rest[version.end() :]
    unlabelled = _BRANCH.sub(" ", _LABEL.sub(" ", before))
    product = " ".join(re.findall(r"[^\W\d_]+", unlabelled.lower())) if _has_words(unlabelled) else ""
    if (
        len(unlabelled.split()) > 5
        or (product and _NOT_A_PRODUCT.search(unlabelled))
        or _OPEN_RANGE.match(after)
    ):
        return None
    on_branch = not date and not _has_words(_BRANCH.sub(" ", after)) and bool(_BRANCH.search(after))
    remark = not on_branch and _has_words(re.sub(r"\([^()]*\)", " ", after))
    labelled = bool(version["v"] or _LABEL.search(before))
    set_apart = not remark or (labelled and (bool(date) or bool(re.match(r"\]?\s*[-–—:/(\"“]", after))))
    certain = (set_apart or bool(date and not product)) and (not product or bool(date or not_out))
    number = version["number"].replace(" ", "-").rstrip(".")
    state = state or ("unreleased" if on_branch else "")
    name = scope.name_in(_LABEL.sub(" ", before)) if product else ""
    return Release(
        number, date, state, certain, remark, product, scope.joined([name, scope.name_in_section(after)])
    )


def read_status(line: str) -> Release | None:
    """Read a line under a release's heading, such as "Released 2024-03-01" or "Unreleased"."""
    if len(line) > LONGEST_HEADING:
        return None
    date, rest = take_date(line)
    rest, not_out = _NOT_OUT.subn(" ", rest)
    state = remarks.named_state(line) or ("unreleased" if not_out else "")
    if field := re.match(r"\W*status\W+(.*)", rest, re.I):
        state = state or remarks.state_of_release(field[1].strip(" .").lower())
    elif date and not _has_words((taken := remarks.take_release_state(rest))[1]):
        state, rest = state or taken[0], taken[1]
    remark = _has_words(rest)
    if remark and _has_words(_NOT_OUT.sub(" ", line.partition(date)[0] if date else line)):
        date = ""  # the day of something else, such as the end of support
    if remark and not (_STATUS.match(line) or remarks.named_state(line)):
        return None
    return Release(date=date, marked=state, remark=remark) if date or state else None


def version_number(version: str | None) -> tuple[int, ...]:
    """Return the figures that put releases in order: (2, 1) for both 2.1 and 2.1.0-rc.3."""
    figures = [int(figure) for figure in re.findall(r"\d{1,18}", re.split(r"[^\d._]", version or "")[0])]
    while figures[-1:] == [0]:
        figures.pop()
    return tuple(figures)


def is_change_label(text: str) -> bool:
    """Whether `text` is nothing but a section's name, such as "Bug fixes:"."""
    return len(text) < 60 and bool(_CHANGE_LABEL.fullmatch(text))


def mentions_changes(heading: str) -> bool:
    return bool(_CHANGE_WORD.search(heading))


def names_known_issues(heading: str) -> bool:
    return bool(_KNOWN_ISSUES.search(heading)) and not _SOLVED.search(heading)


def names_plans(heading: str) -> bool:
    """Whether a section inside a release, such as "Planned for later", is about work still to come."""
    return bool(re.match(r"\W*(planned|upcoming|coming|roadmap|unreleased|what['’]s next)\b", heading, re.I))


def _take_state(text: str) -> tuple[HeldBack, str]:
    rest, withdrawn = _WITHDRAWN.subn(" ", text)
    rest, not_out = _NOT_OUT.subn(" ", rest)
    state, rest = remarks.take_release_state(rest)
    if withdrawn or state == "withdrawn":
        return "withdrawn", rest
    return "unreleased" if not_out else state, rest


def _is_version(found: re.Match[str], dated: bool) -> bool:
    """A number with no dot is a version only when it is called one, or stands alone with a date."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    called = found["v"] or re.search(r"\b(version|release|build|changes (in|with)( \w+)?) $", before, re.I)
    alone = dated and not _has_words(before + after) and not before.endswith(("+", "-", ":"))
    return bool("." in found["number"] or called or alone)


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", _FILLER.sub(" ", text)))
