"""What kind of thing a statement says. The judge is asked, and sees the statement alone.

Each is worded so that yes helps the statement to pass. A judge that always says no lets nothing through.
"""

from enum import StrEnum


class StatementKind(StrEnum):
    ASSERTS_NOTHING = "This states no fact."
    ATTRIBUTED = "This only reports what people say or experience."
    NOT_OUT = "This says that a change is not generally released."
