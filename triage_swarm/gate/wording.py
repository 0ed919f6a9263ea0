"""What kind of thing a statement says. The judge is asked, and sees the statement alone.

Each is put so that a yes lets the statement go further. A judge that fails therefore blocks.
"""

from enum import StrEnum


class Wording(StrEnum):
    ASSERTS_NOTHING = "This states no fact."
    ATTRIBUTED = "This only reports what people say or experience."
    NOT_OUT = "This says that a change is not generally released."
