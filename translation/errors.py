class InputError(Exception):
    """A user's mistake. The message is one line that names the cause."""


class DamagedModel(InputError):
    """A file of a model folder is missing, or is not as it was written."""
