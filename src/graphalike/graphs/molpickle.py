"""Atoms and bonds of many molecules at once, from RDKit's binary form (`Mol.ToBinary`).

Asking RDKit for each atom and bond costs more than parsing the molecule. Its binary form is a
header, a record for each atom, a tag, then a record for each bond. A record's flags give its
length, so all molecules of a block are walked in step, one record at a time.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.columns import Offsets, offsets_of

Positions = NDArray[np.int64]

_VERSION, _VERSION_AT, _ATOM_COUNT_AT, _BOND_COUNT_AT, _FIRST_ATOM_AT = 16, 8, 20, 24, 30
_BONDS_FOLLOW = 11
# An atom is its number, its flags, four bytes that say which fields follow, and those fields.
_AROMATIC, _NO_IMPLICIT_HYDROGENS, _MAP_NUMBER, _CHARGE = 0x40, 0x20, 0x08, 0x02
# A bond is its two ends, its flags, and a byte for each of these that is set.
_CONJUGATED, _BOND_TYPE, _BOND_DIRECTION, _BOND_STEREO = 0x20, 0x08, 0x04, 0x02
_SINGLE = 1

_KNOWN_ATOM_FLAGS = _AROMATIC | _NO_IMPLICIT_HYDROGENS | _MAP_NUMBER
_KNOWN_BOND_FLAGS = _AROMATIC | _CONJUGATED | _BOND_TYPE | _BOND_DIRECTION | _BOND_STEREO


class Unpacked(NamedTuple):
    understood: NDArray[np.bool_]
    """For each molecule. The other arrays leave out those with queries or over 255 atoms."""
    node_offsets: Offsets
    edge_offsets: Offsets
    edges: NDArray[np.int32]
    atomic_numbers: NDArray[np.uint8]
    charges: NDArray[np.int8]
    bond_types: NDArray[np.uint8]
    """Values of `Chem.BondType`."""


def unpack(pickles: Sequence[bytes]) -> Unpacked:
    raw = np.frombuffer(b"".join(pickles), dtype=np.uint8)
    starts = offsets_of(map(len, pickles))[:-1]

    def byte(at: Positions) -> NDArray[np.uint8]:
        return raw.take(at, mode="clip")

    def integer(at: Positions) -> Positions:
        return byte(at[:, None] + np.arange(4)).view("<i4")[:, 0].astype(np.int64)

    def after_atom(at: Positions) -> Positions:
        # Each field is one byte, except the isotope, which is four.
        end: Positions = at + 6 + np.bitwise_count(byte(at + 2)) + 4 * byte(at + 3)
        mapped = (byte(at + 1) & _MAP_NUMBER) > 0
        return end + mapped * np.where(byte(end + 1) < 128, 2, 6)

    def after_bond(at: Positions) -> Positions:
        flags = byte(at + 2)
        end: Positions = at + 3 + np.bitwise_count(flags & (_BOND_TYPE | _BOND_DIRECTION))
        return end + ((flags & _BOND_STEREO) > 0) * (byte(end + 1) + np.int64(2))

    atom_counts, bond_counts = integer(starts + _ATOM_COUNT_AT), integer(starts + _BOND_COUNT_AT)
    understood = (integer(starts + _VERSION_AT) == _VERSION) & (atom_counts <= 255)
    atom_counts, bond_counts = atom_counts * understood, bond_counts * understood
    atoms, ends = _walk(starts + _FIRST_ATOM_AT, atom_counts, after_atom)
    understood &= byte(ends) == _BONDS_FOLLOW
    bonds, _ = _walk(ends + 1, bond_counts, after_bond)

    atom_owners = np.repeat(np.arange(len(pickles)), atom_counts)
    bond_owners = np.repeat(np.arange(len(pickles)), bond_counts)
    strange = (byte(atoms + 1) | _KNOWN_ATOM_FLAGS != _KNOWN_ATOM_FLAGS) | (byte(atoms + 3) > 1)
    understood[atom_owners[strange]] = False
    understood[bond_owners[byte(bonds + 2) | _KNOWN_BOND_FLAGS != _KNOWN_BOND_FLAGS]] = False
    atoms, bonds = atoms[understood[atom_owners]], bonds[understood[bond_owners]]
    return Unpacked(
        understood,
        offsets_of(atom_counts[understood].tolist()),
        offsets_of(bond_counts[understood].tolist()),
        np.column_stack([byte(bonds), byte(bonds + 1)]).astype(np.int32),
        byte(atoms),
        np.where(byte(atoms + 2) & _CHARGE, byte(atoms + 6).view(np.int8), 0),
        np.where(byte(bonds + 2) & _BOND_TYPE, byte(bonds + 3), _SINGLE),
    )


def _walk(
    starts: Positions, counts: Positions, after: Callable[[Positions], Positions]
) -> tuple[Positions, Positions]:
    """Where each record of each molecule starts, and where each molecule's records end."""
    records, cursors = np.empty(counts.sum(), dtype=np.int64), starts.copy()
    first_records = np.cumsum(counts) - counts
    unfinished = np.arange(len(counts))
    for step in range(counts.max(initial=0)):
        unfinished = unfinished[counts[unfinished] > step]
        records[first_records[unfinished] + step] = here = cursors[unfinished]
        cursors[unfinished] = after(here)
    return records, cursors
