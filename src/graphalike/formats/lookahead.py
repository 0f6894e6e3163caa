"""Find an invalid molecule early, so that one near the end of a file wastes no long run.

A second pass over the input runs well ahead of the conversion. It only screens the text, which is
some twenty times quicker than parsing, and RDKit has the last word on each suspect.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
from rdkit import rdBase

from graphalike.formats.job import Job
from graphalike.graphs import chemistry
from graphalike.graphs.parallel import Batch, place_of

_BRACKET_ATOM = re.compile(r"(\[[^][\n]*\])")
_ATOMS, _BONDS, _DIGITS = "BCNOPSFIbcnops*", "-=#$:/\\~", "0123456789"
# What may follow what, once each bracket atom, Cl and Br has been replaced by C.
_FOLLOWERS = {
    _ATOMS + _DIGITS + ")": _ATOMS + _BONDS + _DIGITS + "%().\n",
    _BONDS: _ATOMS + _DIGITS + "%",
    "(": _ATOMS + _BONDS,
    "%": _DIGITS,
    ".\n": _ATOMS,
}
_MAY_FOLLOW = np.zeros(1 << 16, dtype=np.bool_)
_MAY_FOLLOW[
    [ord(a) << 8 | ord(b) for group, after in _FOLLOWERS.items() for a, b in product(group, after)]
] = True
_RING_BIT = np.zeros(256, dtype=np.uint16)
_RING_BIT[list(_DIGITS.encode())] = 1 << np.arange(10)


def screen(pieces: Iterable[object], job: Job) -> Iterator[None]:
    """Take one step for each piece, and reject the first molecule that is found invalid."""
    for piece in pieces:
        if isinstance(piece, Batch):
            suspects, parse, explain = _MOLFILES if piece.molfiles else _SMILES
            with rdBase.BlockLogs():
                for position in suspects(piece.molecules):
                    if parse(text := piece.molecules[position]) is None:
                        job.reject(f"{place_of(piece, position)}: {explain(text)}.")
        yield


def suspect_smiles(smiles: Sequence[str]) -> list[int]:
    """Those with a stray letter or mark, an unknown atom, or an open ring or branch."""
    parts = _BRACKET_ATOM.split("\n".join(["", *smiles, ""]))
    parts[1::2] = map(_plain_atom, parts[1::2])
    text = "".join(parts).replace("Cl", "C").replace("Br", "C")
    letters = np.frombuffer(text.encode(errors="replace"), dtype=np.uint8)
    starts = np.flatnonzero(letters == ord("\n"))[:-1]
    if len(starts) != len(smiles):
        return list(range(len(smiles)))
    stray = ~_MAY_FOLLOW.take(letters[:-1].astype(np.uint16) << 8 | letters[1:])
    branches = (letters == ord("(")).view(np.int8) - (letters == ord(")")).view(np.int8)
    suspect = np.logical_or.reduceat(stray, starts)
    suspect |= np.add.reduceat(branches, starts, dtype=np.int8) != 0
    suspect |= np.bitwise_xor.reduceat(_RING_BIT.take(letters), starts) != 0
    return np.flatnonzero(suspect).tolist()


def suspect_molfiles(molfiles: Sequence[str]) -> list[int]:
    """Those that are cut short, or have fewer lines than their counts need."""
    return [position for position, text in enumerate(molfiles) if not _is_complete(text)]


def _is_complete(molfile: str) -> bool:
    counts = "".join(molfile.split("\n", 4)[3:4])
    if not (counts[:3].strip().isdecimal() and counts[3:6].strip().isdecimal()):
        return False
    lines = 5 + int(counts[:3]) + int(counts[3:6])
    return molfile.endswith("M  END\n") and molfile.count("\n") >= lines


@lru_cache(maxsize=4096)
def _plain_atom(atom: str) -> str:
    return "?" if chemistry.parse_smiles(atom) is None else "C"


_SMILES = suspect_smiles, chemistry.parse_smiles, chemistry.smiles_problem
_MOLFILES = suspect_molfiles, chemistry.parse_molfile, chemistry.molfile_problem
