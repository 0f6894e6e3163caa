"""The one exception that bad input raises."""


class GraphalikeError(ValueError):
    """Bad input. The message is one line: what happened, where, and what to do."""


def quoted(value: object, width: int = 60) -> str:
    """The user's own text for a message: in quotes, on one line, and not too long."""
    text = str(value)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:width])
    return f'"{shown}..."' if len(text) > width else f'"{shown}"'
