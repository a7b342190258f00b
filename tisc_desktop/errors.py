"""Errors whose message is written for the user."""


class UserError(Exception):
    """Something the user can put right. The message is one plain line that names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""
