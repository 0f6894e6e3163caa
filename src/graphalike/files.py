"""Writing a file all at once or not at all."""

import os
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graphalike.errors import GraphalikeError, quoted

PathLike = str | os.PathLike[str]

PICTURE_TYPES, PAGE_TYPES = (".svg", ".png"), (".html", ".htm")


def located(path: PathLike) -> Path:
    """The user's path in full, so that it outlasts a change of the working folder."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise GraphalikeError(f"{path!r} is not a path.")
    return Path(path).expanduser().resolve()


def destination(path: PathLike, types: Collection[str]) -> Path:
    """Check where a result is to go. Call it before the work, so that none is wasted."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in types:
        raise GraphalikeError(f"{quoted(path, 200)} must end in {' or '.join(types)}.")
    if not target.parent.is_dir():
        raise GraphalikeError(f"Cannot write {quoted(path, 200)}: its folder does not exist.")
    return target


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a draft that takes the path's place if the block ends well.

    An error, a kill or a full disk leaves the old file or the new one, whole.
    """
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise GraphalikeError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()
