"""Whether a fix is for this customer: their platform, their product, and a version that they lack."""

import re
from collections.abc import Collection, Sequence

from packaging.version import Version

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import WEB, platforms_in, product_words
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.versions import parse_version, version_mentions
from triage_swarm.gate.words import FUNCTION_WORDS

# "iOS 17.2" is the version of something else.
_OTHER_PRODUCT = re.compile(
    r"\b(?:ios|ipados|macos|os ?x|android|windows|ubuntu|debian|linux|xcode|node(?:\.?js)?|npm|python"
    r"|java|jdk|chrome|firefox|safari|edge)\W{0,3}(?:version\W{0,3})?$",
    re.IGNORECASE,
)
# "3.5 GB" is no version at all.
_UNIT = re.compile(
    r"\s?(?:%|(?:[kmgt]i?b|ms|s|secs?|seconds?|mins?|minutes?|hours?|days?|inch(?:es)?)\b)", re.I
)
_LEADS_TO_OURS = {"app", "release", "build", "now", "run", "running", "using", "tried", "installed"}


def other_platform(ticket: Ticket, fix: Record, read_as: str = "") -> str:
    """Say how the fix is for another platform, or return "". `read_as` is the one that intake read."""
    fixed = platforms_in(fix.applies_to) or platforms_in(fix.text)
    used = platforms_of(ticket, read_as)
    if not fixed or WEB in fixed & used:
        return ""
    # A browser runs on a system, so "Chrome on Windows" can have a fault that is fixed for Windows.
    systems = used if used == {WEB} else used - {WEB}
    if others := systems - fixed:
        return (
            f"{fix.id} is a fix for {platform_names(fixed)}, and the ticket is about {platform_names(others)}"
        )
    return ""


def platforms_of(ticket: Ticket, read_as: str = "") -> set[str]:
    """Intake knows that a Pixel runs Android. That counts only where the ticket names no system itself."""
    about = _about(ticket)
    named = platforms_in(about)
    with_intakes = platforms_in(f"{about}\n{read_as}")
    # "My phone" names both iOS and Android, and intake may tell which.
    is_narrower = with_intakes < named
    return with_intakes if is_narrower or not named else named


def other_product(ticket: Ticket, fix: Record, products: Collection[str]) -> str:
    own, named = product_words(fix.applies_to), product_words(_about(ticket))
    for product in sorted(products):
        words = product_words(product)
        # Only the words in which two names differ tell the products apart.
        only_ours, only_theirs = own - words, words - own
        if only_ours and named & only_theirs and not named & only_ours:
            return f"{fix.id} is a fix for {fix.applies_to}, and the ticket is about {product}"
    return ""


def versions_running(ticket: Ticket, read_as: str, releases: Collection[Version]) -> list[Version]:
    """Every version that the customer may be running. Doubt keeps a ticket open, so none is guessed away.

    A number in the text counts if it is one of our `releases`, or at most one major version beyond them.
    Once the ticket has named a release, a number that follows a name, as in "helm 3.17", is that thing's.
    """
    in_field = [version for name in ticket.versions if (version := parse_version(name))]
    text = "\n".join([*ticket.versions, ticket.environment, ticket.text])
    mentions = list(version_mentions(text))
    names_a_release = any(each in releases for each in [*in_field, *(m.version for m in mentions)])
    newest_major = max((release.major for release in releases), default=None)
    running = list(in_field)
    for mention in mentions:
        version, before = mention.version, text[max(0, mention.start - 40) : mention.start]
        # Where the version field is filled in, a bare "version 6" is seldom the one that they run.
        if in_field and len(version.release) == 1:
            continue
        # In "Kiln 2.4.7", intake knows that the name is our product's. It is believed if we have a 2.4.
        is_read = version == parse_version(read_as) and any(on_one_line(version, r) for r in releases)
        is_something_else = (
            _OTHER_PRODUCT.search(before)
            or _UNIT.match(text, mention.end)
            or (newest_major is not None and version.major > newest_major + 1)
            or (names_a_release and _ends_in_a_name(before) and not is_read)
        )
        if version in releases or not is_something_else:
            running.append(version)
    return running


def release_with_fix(running: Version, fixed_in: Sequence[Version]) -> Version | None:
    """Return the release from which the customer already has the fix. All but the newest are backports."""
    backports = [release for release in fixed_in if on_one_line(release, running)]
    for release in (*sorted(backports), max(fixed_in)):
        if running >= release or _is_short_for(running, release):
            return release
    return None


def on_one_line(one: Version, other: Version) -> bool:
    """A line of releases is one such as 4.2.0, 4.2.1 and 4.2.2."""
    return (one.major, one.minor) == (other.major, other.minor)


def platform_names(platforms: set[str]) -> str:
    return " and ".join(sorted(platforms))


def _ends_in_a_name(text: str) -> bool:
    words = [word for word in re.findall(r"[a-z][\w'-]*", text.lower()) if word != "version"]
    return bool(words) and words[-1] not in FUNCTION_WORDS and words[-1] not in _LEADS_TO_OURS


def _is_short_for(said: Version, release: Version) -> bool:
    """A customer who says "4.2" may well mean 4.2.3."""
    parts = len(said.release)
    return parts < len(release.release) and said.release == release.release[:parts]


def _about(ticket: Ticket) -> str:
    """Return the parts of a ticket that say which product and platform it is about."""
    fields = [ticket.environment, *ticket.versions, *ticket.labels, *ticket.queues]
    return "\n".join([own_words(ticket), *fields])
