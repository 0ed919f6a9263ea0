"""The one error that users are meant to read."""


class UserError(Exception):
    """Bad input or set-up. The message names the cause and the fix; commands exit with status 2."""
