"""The one exception that bad input raises."""


class GraphalikeError(ValueError):
    """Bad input. The message is one line: what happened, where, and what to do."""
