"""Writing a file all at once or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graphalike.errors import GraphalikeError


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
