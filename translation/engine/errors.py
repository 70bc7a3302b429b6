class InputError(Exception):
    """A user's mistake. The message is one line that names the cause."""
