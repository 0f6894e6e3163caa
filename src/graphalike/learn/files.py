"""Safetensors files with a JSON description: saved models, and checkpoints of a training."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor

from graphalike.errors import GraphalikeError
from graphalike.files import replacing

FORMAT = 1


class Contents(NamedTuple):
    description: dict[str, Any]
    tensors: dict[str, Tensor]


def digest(contents: Contents) -> str:
    """Changes with any setting or weight."""
    checksum = hashlib.sha256(json.dumps(contents.description).encode())
    for name, tensor in sorted(contents.tensors.items()):
        checksum.update(name.encode() + tensor.numpy(force=True).tobytes())
    return checksum.hexdigest()


def check_destination(path: Path, kind: str) -> None:
    """Refuse a path that cannot be written, or that holds anything but a file of this kind."""
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise GraphalikeError(f"{path}: its folder does not exist, or cannot be written to.")
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            read(path, kind)
        except GraphalikeError:
            problem = f"it exists and is not a {kind}, so it will not be overwritten"
            raise GraphalikeError(f"{path}: {problem}. Choose another name.") from None


def write(path: Path, kind: str, contents: Contents) -> None:
    tensors = {name: value.detach().cpu().contiguous() for name, value in contents.tensors.items()}
    header = {"format": FORMAT, "sha256": digest(contents), **contents.description}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors, {f"graphalike.{kind}": json.dumps(header)}))


def read(path: Path, kind: str) -> Contents:
    if not path.is_file():
        raise GraphalikeError(f"{path}: there is no such file.")
    damaged = GraphalikeError(f"{path}: this is not a graphalike {kind}, or it is damaged.")
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads((file.metadata() or {})[f"graphalike.{kind}"])
            # Copies, as the tensors would otherwise follow later changes to the file.
            tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
        if description.pop("format") > FORMAT:
            raise GraphalikeError(f"{path}: this {kind} needs a newer graphalike. Upgrade it.")
        if description.pop("sha256") != digest(Contents(description, tensors)):
            raise damaged
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, json.JSONDecodeError):
        raise damaged from None
    return Contents(description, tensors)
