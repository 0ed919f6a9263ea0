"""A spike, and the reports that it is made of. graph/spikes.py finds them."""

import datetime as dt

from pydantic import BaseModel


class Sighting(BaseModel, frozen=True):
    """One ticket's report of a fault, today's or an earlier morning's."""

    ticket: str
    created: dt.datetime | None = None
    # Empty if intake read the ticket as something other than a bug.
    fault: str
    outage: bool = False
    # The entry that says it fixed this fault, and its release if the customer seems to have that already.
    entry: str = ""
    fixed_in: str = ""


class Spike(BaseModel, frozen=True):
    about: str
    tickets: tuple[str, ...]
    # Tickets of earlier mornings that report the same problem.
    earlier: tuple[str, ...] = ()
    outage: bool = False
    # The release that says it fixed this, when the customers already run it.
    claimed_fixed_in: str = ""
