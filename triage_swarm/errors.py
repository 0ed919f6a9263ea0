"""The errors that users are meant to read."""

DOTENV_NOT_UTF8 = "the .env file in this folder is not UTF-8 text; save it as UTF-8"


class UserError(Exception):
    """Bad input or set-up. The message names the cause and the fix; commands exit with status 2."""


class DamagedState(UserError):
    """What an earlier run stored cannot be read. Whoever opened the storage says where it is."""


def os_problem(error: OSError) -> str:
    """The system's own words, and the file that they are about, with no error number."""
    reason = error.strerror or str(error)
    path = error.filename2 or error.filename
    return f"{path}: {reason}" if path else reason


def refuse_newer_format(stored_in: object, found: int, newest_known: int) -> None:
    if found > newest_known:
        raise UserError(f"{stored_in} has format {found}; upgrade triage-swarm")
