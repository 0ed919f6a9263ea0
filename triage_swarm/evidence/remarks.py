"""Remarks that hold a change back, such as "(in QA)" or "[rolled back]".

A remark that is not known by name still counts if it has the shape of a state and is not known to be
harmless. That is wider on a release, where remarks are few, than on an entry, where most of them explain.
"""

import re

from triage_swarm.evidence.records import HeldBack
from triage_swarm.evidence.scope import without_platforms

_LEAD_IN = re.compile(
    r"\W*(?:(?:status|update|edit|note|warning)\W+|(?:this|the|it)(?: (?:release|version|build|fix|change))? "
    r"|(?:is|was|has been|later|since|now|still|currently|temporarily|partially|partly) )*",
    re.I,
)
# What may follow a state. Anything else makes its word an adjective: "revoked tokens", "scheduled exports".
_END = (
    r"(?=\s*(?:$|[,;:.!/(—–]|- )| (?:due|because|after|until|pending|see|since|again|for now|by (?:us|the)"
    r"|from (?:the|this|all|pypi|npm)|\d{4}-\d\d"
    r"|(?:in|on|as of|by|with|from|to) (?:v|version |release |#|[a-z]{3,9} (?=\d\d?\b(?!\.\d)))?\d+)\b)"
)
_WITHDRAWN = re.compile(
    r"(?:yanked|withdrawn|retracted|recalled|pulled|reverted|undone|cancell?ed|abandoned|unpublished"
    rf"|rolled[- ]back|backed[- ]out|taken down){_END}"
    r"|(?:do not|don['’]t) (?:use|install|upgrade)(?: this \w+)?[.!]*$|being (?:reverted|rolled back)\b",
    re.I,
)
_PRERELEASE = re.compile(
    r"(?:(?:in|on|public|private|open|closed|internal) )*(?:alpha|beta|rc|release candidate|pre-?release"
    r"|preview|early access|nightly|canary|testflight|insiders?)"
    r"(?: ?\d+| (?:only|channel|builds?|release|testers|testing|users))*\W*$",
    re.I,
)
_STAGE = (
    r"(?:qa|uat|testing|staging|review|progress|development|hold|freeze|verification|validation|the works)"
)
_SHIP = r"(?:releas|ship|deploy|publish|merg|land|roll(?:ed|ing)?[- ]out|live|out\b|available)"
_WAITING = re.compile(
    rf"(?:in|on|under|ready for|needs|(?:deployed|merged) to)[- ](?:\w+ )?{_STAGE}(?: only)?{_END}"
    rf"|{_STAGE} (?:only|pending)\b|(?:awaiting|(?:waiting|blocked) (?:for|on|by))\b"
    r"|(?:merged\W+)?(?:but )?(?:not|never)"
    rf"(?: yet\b| {_SHIP}\w*(?: yet| publicly)?{_END})|(?:to be|will(?: be)?|ready to) {_SHIP}"
    r"|(?:coming|ships|shipping|landing|planned|scheduled|expected|targeted|slated) (?:soon|next|for|in|on)\b"
    rf"|pending (?:\w+ ){{0,2}}(?:{_STAGE}|approval|sign-?off|release|deploy\w*|rollout)\b|eta\W+\w+ ?\d*\W*$"
    rf"|(?:un(?:released|shipped|merged)|wip|tb[ad]|pending|planned|upcoming|next release"
    rf"|on hold|rolling out){_END}",
    re.I,
)
_PARTICIPLE = re.compile(
    r"(?!un)(?:[a-z]{3,}(?<!e)ed|held|frozen)(?: back)?"
    r"(?=\W*$|,| (?:due|because|after|until|pending|for now|at \d+)\b)",
    re.I,
)
_HARMLESS = re.compile(
    # The kind of release, and that it is out.
    r"\b(?:fix|hotfix|bug|secur|patch|minor|major|maint|feature|stable|final|latest|current|lts|ga\b|initial"
    r"|first|releas(?:e[ds]|e date)|shipped|published|deployed|rolled out|live|general|recommended|required"
    r"|urgent|critical|important|emergency|support|legacy|eol|end of|(?:public|official)(?: release)?$"
    # The kind of change.
    r"|new\b|deprecat|break|backport|add|chang|improv|updat|upgrad|renam|resolv|remov|introduc|regress"
    r"|confirm|verif|tested|simplifi|vendor|enabled|limited|advanced|embedded|hosted|signed|edited|revised"
    # Credits, names, editions and links.
    r"|thank|credit|contribut|report|by\b|via\b|code ?name|aka\b|name|edition|plan\b|pro\b|premium|free"
    r"|enterprise|api\b|sdk|compar|diff|commit|git\b|full|download|notes?\b|doc|tag|continued|needed|utc|gmt"
    r"|up to|since|release$)",
    re.I,
)
# Codenames are capitalised too, so a capital does not excuse these.
_NO_CODENAME = re.compile(
    rf"(?:in|on|under|not|no|for|to|being)\b|.*\b(?:only|freeze)$"
    rf"|(?:{_STAGE}|internal|broken|test|rollback)\b",
    re.I,
)
_BRACKETED = re.compile(r"(?<!\w)[(\[]([^()\[\]]{2,120})[)\]]")
_BETWEEN_REMARKS = re.compile(r"\n|[.:;!] | [-–—|/]+ |[—–]|[^\w\s]*[⚠❌🚫🚧]\W*")
_ONLY_REFERENCES = re.compile(r"(?:[(\[][^()\[\]]*[)\]]|[#@][\w-]+|[^\w(\[#@])*+")
_FOR_TESTERS = re.compile(r"(?:\(in \w+|only|channel|builds?|testers|testflight)(?:[)\]]|\W*$)", re.I)
_LONGEST_STATE = 40
_CALLED_A_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|resolve[sd]|corrected)\b", re.I)
_FLAG = r"(?:(?:an?|the) )?(?:\S+ ){0,3}?(?:flag|toggle)s?\b"
_SWITCHED_OFF = re.compile(
    rf"(?:(?:only|but|and|gated|hidden) )*(?:(?:behind|gated by) {_FLAG}"
    r"|(?:feature[- ]flag(?:ged)?|flagged off|opt[- ]in|dark[- ]launch(?:ed)?)(?: only)?\W*$"
    r"|(?:off|disabled|not enabled) by default|(?:staged|gradual|phased|limited) roll-?out"
    r"|(?:(?:enabled|available|rolled out|rolling out) )?(?:only )?(?:for|to) (?:\d\d?%|selected|pilot) )",
    re.I,
)
# With no punctuation before it. "When behind a flag" says where the fault was, and not where the fix is.
_ENDS_BEHIND_A_FLAG = re.compile(rf"(?<!when)(?<!while) behind {_FLAG}", re.I)


def named_state(remark: str) -> HeldBack:
    """Return the state that `remark` opens with, among those known by name."""
    remark = _bare(remark)
    if _WITHDRAWN.match(remark):
        return "withdrawn"
    if _WAITING.match(remark):
        return "unreleased"
    return "prerelease" if _PRERELEASE.match(remark) else ""


def state_of_release(remark: str) -> HeldBack:
    """Read a remark on a release. A few plain words count, unless they are a name, a platform or a credit."""
    if state := _shaped_state(remark):
        return state
    # One harmless word does not excuse the rest: "hotfix, rolled back", "full rollout paused".
    for gap in re.finditer(" ", remark):
        rest = remark[gap.end() :]
        state = _shaped_state(rest) if rest[:1].islower() else named_state(rest)
        if state in ("unreleased", "withdrawn"):
            return state
    words = without_platforms(remark).strip(" ,/&+-")
    if _HARMLESS.search(words) or not re.fullmatch(r"[A-Za-z]{2}[A-Za-z ,!-]*", words):
        return ""
    for_a_platform = words != remark.strip() and re.fullmatch(
        r"(?:\W*(?:only|for|on|and|apps?))*", words, re.I
    )
    is_name = words[0].isupper() and not words.isupper() and not _NO_CODENAME.match(words)
    return "" if for_a_platform or is_name else "unreleased"


def take_release_state(heading: str) -> tuple[HeldBack, str]:
    """Split the state from the rest of a release's heading."""
    # Brackets around the version itself, as in "[2.0 - paused]", hold more than a remark.
    heading = re.sub(r"^\[([^\[\]]*\d\.\d[^\[\]]*)\]", r"\1", heading)
    for remark in _BRACKETED.findall(heading):
        if state := state_of_release(remark):
            return state, heading.replace(remark, " ")
    # Without brackets, a few words are more often the release's title.
    after_version = re.split(r"\d\]?\s(?!alpha|beta|rc|pre)", heading, flags=re.I)[-1]
    for remark in [*_BETWEEN_REMARKS.split(heading), after_version]:
        if state := _shaped_state(remark):
            return state, heading.replace(remark, " ")
    return "", heading


def state_of_entry(text: str) -> HeldBack:
    """Read the remarks on an entry, or on a section of a release. Most of them explain, and are no state."""
    clauses = _BETWEEN_REMARKS.split(text)
    brackets = list(_BRACKETED.finditer(text))
    inner = [part for found in brackets for part in found[1].split(", ")]
    if any(named_state(remark) == "withdrawn" for remark in clauses + inner):
        return "withdrawn"
    if text.startswith("[ ] "):
        return "unreleased"  # a task that is not ticked
    # In the middle of an entry, a remark is about the words before it.
    states = [named_state(clause) for clause in (clauses[0], clauses[-1]) if len(clause) < _LONGEST_STATE]
    for found in brackets[:1] + brackets[-4:]:
        if _ONLY_REFERENCES.fullmatch(text, found.end()):
            states += map(_shaped_state, found[1].split(", "))
        elif found.start() == 0:
            states.append(named_state(found[1]))
    # A feature can ship as "(beta)". "(beta only)" has not shipped.
    for_testers = "prerelease" in states and _FOR_TESTERS.search(text)
    return "unreleased" if "unreleased" in states or for_testers else ""


def is_switched_off_fix(text: str, section: str) -> bool:
    """A fix "(behind a feature flag)" is in the release, but an update alone does not give it to anyone.

    A feature that is off by default has shipped all the same, so this is asked only of fixes.
    """
    if not _CALLED_A_FIX.search(f"{section} {text}"):
        return False
    remarks = [*section.split(" > "), *_BETWEEN_REMARKS.split(text), *text.split(", ")[1:]]
    for bracketed in _BRACKETED.findall(f"{section} {text}"):
        remarks += bracketed.split(", ")
    if any(_SWITCHED_OFF.match(_bare(remark)) for remark in remarks):
        return True
    behind = _ENDS_BEHIND_A_FLAG.search(text)
    return bool(behind and _ONLY_REFERENCES.fullmatch(text, behind.end()))


def _shaped_state(remark: str) -> HeldBack:
    """A participle on its own, such as "shelved" or "paused until May", tells what became of a change."""
    participle = _PARTICIPLE.match(_bare(remark)) if len(remark) < _LONGEST_STATE else None
    return named_state(remark) or ("unreleased" if participle and not _HARMLESS.match(participle[0]) else "")


def _bare(remark: str) -> str:
    return _LEAD_IN.sub("", remark, count=1).strip()
