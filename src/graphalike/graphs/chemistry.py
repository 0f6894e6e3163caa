"""What a molecule is to us: its heavy atoms, with RDKit's view of which rings are aromatic."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from rdkit import Chem, rdBase

from graphalike.errors import GraphalikeError, quoted

Mol = Any
Spelled = tuple[Mol, str, Sequence[int]]
"""The heavy atoms in the order of their SMILES, that SMILES, and their indices in the source."""

# RDKit walks a molecule recursively, and overflows its stack on chains not much longer than this.
MAX_ATOMS = 10_000

_STEP = Chem.SanitizeFlags
# Conjugation, hybridisation and stereo, the rest of RDKit's full check, decide no default label.
_PERCEIVE = (
    _STEP.SANITIZE_CLEANUP
    | _STEP.SANITIZE_SYMMRINGS
    | _STEP.SANITIZE_FINDRADICALS
    | _STEP.SANITIZE_SETAROMATICITY
    | _STEP.SANITIZE_ADJUSTHS
)
_ORDINARY = _PERCEIVE | _STEP.SANITIZE_KEKULIZE | _STEP.SANITIZE_PROPERTIES
_ODD_VALENCES = _PERCEIVE | _STEP.SANITIZE_KEKULIZE | _STEP.SANITIZE_CLEANUP_ORGANOMETALLICS

_SYNTAX_ONLY = Chem.SmilesParserParams()
_SYNTAX_ONLY.sanitize = _SYNTAX_ONLY.removeHs = _SYNTAX_ONLY.parseName = False

_LOG_PREFIX = re.compile(r"^\[[\d:]+\] (SMILES Parse Error: |ERROR: )?")
_ECHOED_INPUT = re.compile(r" (for input|while parsing):.*")


def parse_smiles(smiles: str) -> Mol | None:
    """The molecule as written, or None. Callers silence RDKit's log."""
    # RDKit stops without complaint at a line break or a letter outside ASCII.
    if smiles and smiles.isascii() and smiles.isprintable():
        return Chem.MolFromSmiles(smiles, _SYNTAX_ONLY)
    return None


def parse_molfile(text: str) -> Mol | None:
    return Chem.MolFromMolBlock(text, sanitize=False, removeHs=False, strictParsing=False)


def from_smiles(smiles: str) -> Mol:
    """The heavy atoms of a SMILES string, in the order written."""
    mol = parse_smiles(smiles)
    if mol is None:
        raise GraphalikeError(smiles_problem(smiles))
    return _heavy_atoms(mol, lambda: parse_smiles(smiles))


def smiles_problem(smiles: str) -> str:
    """Say why a string does not parse."""
    if not smiles:
        return "the SMILES is empty"
    odd = [letter for letter in smiles if not (letter.isascii() and letter.isprintable())]
    cause = f"it holds {odd[0]!a}" if odd else _complaint(parse_smiles, smiles)
    return f"{quoted(smiles)} is not valid SMILES ({cause or 'syntax error'})"


def from_molfile(text: str) -> Spelled:
    mol = parse_molfile(text)
    if mol is None:
        raise GraphalikeError(molfile_problem(text))
    return _spelled(mol, lambda: parse_molfile(text))


def molfile_problem(text: str) -> str:
    cause = _complaint(parse_molfile, text) or "an atom or bond line is missing or malformed"
    return f"the record is not a valid molfile ({cause})"


def from_mol(given: Mol) -> Spelled:
    # The quick copy leaves out conformers and properties.
    return _spelled(Chem.Mol(given, quickCopy=True), lambda: Chem.Mol(given, quickCopy=True))


def _spelled(mol: Mol, afresh: Callable[[], Mol]) -> Spelled:
    heavy: Sequence[int] = range(mol.GetNumAtoms())
    if mol.GetNumHeavyAtoms() < len(heavy):
        heavy = [i for i in heavy if mol.GetAtomWithIdx(i).GetAtomicNum() != 1]
    mol = _heavy_atoms(mol, afresh)
    if not heavy:
        return mol, Chem.MolToSmiles(afresh()), []
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    smiles = Chem.MolToSmiles(mol, canonical=False)
    order = json.loads(mol.GetProp("_smilesAtomOutputOrder").replace(",]", "]"))
    if order == list(range(len(order))):
        return mol, smiles, heavy
    return Chem.RenumberAtoms(mol, order), smiles, [heavy[position] for position in order]


def largest_fragment(mol: Mol) -> tuple[Mol, list[int]]:
    """The part with most atoms, and their positions. Spelling does not decide a tie."""
    members = Chem.GetMolFrags(mol)
    if len(members) < 2:
        return mol, list(range(mol.GetNumAtoms()))
    fragments = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)
    most = max(map(len, members))
    tied = [i for i, atoms in enumerate(members) if len(atoms) == most]
    best = tied[0] if len(tied) == 1 else min(tied, key=lambda i: Chem.MolToSmiles(fragments[i]))
    return fragments[best], sorted(members[best])


def _heavy_atoms(mol: Mol, afresh: Callable[[], Mol]) -> Mol:
    """Perceive `mol` in place. A failed attempt spoils it, so `afresh` gives another copy."""
    atoms = mol.GetNumAtoms()
    if atoms > MAX_ATOMS:
        raise GraphalikeError(f"the molecule has {atoms:,} atoms, over the limit of {MAX_ATOMS:,}")
    try:
        if Chem.SanitizeMol(mol, _ORDINARY, True):
            mol = afresh()
            if Chem.SanitizeMol(mol, _ODD_VALENCES, True):
                # It has no Kekulé form, so its aromatic bonds stay as written.
                mol = afresh()
                Chem.SanitizeMol(mol, _PERCEIVE, True)
        if mol.GetNumHeavyAtoms() < atoms:
            mol = Chem.RemoveAllHs(mol, sanitize=False)
            mol.UpdatePropertyCache(strict=False)
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())[:100]
        raise GraphalikeError(f"RDKit cannot work with the molecule ({cause})") from None
    return mol


def _complaint(parse: Callable[[str], Mol | None], text: str) -> str:
    with rdBase.CaptureErrorLog() as log:
        parse(text)
    first_line = log.messages.strip().partition("\n")[0]
    return _ECHOED_INPUT.sub("", _LOG_PREFIX.sub("", first_line))[:100]
