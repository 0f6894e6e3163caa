"""The one exception that bad input raises."""


class GraphalikeError(ValueError):
    """Bad input. The message is one line: what happened, where, and what to do."""


def quoted(value: object, width: int = 60) -> str:
    """The user's own text for a message: in quotes, on one line, and not too long."""
    text = str(value)
    shown = visible(text[:width])
    return f'"{shown}..."' if len(text) > width else f'"{shown}"'


def visible(text: str, keep: str = "") -> str:
    """Spell out control characters, which a terminal would obey and XML cannot hold."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)
