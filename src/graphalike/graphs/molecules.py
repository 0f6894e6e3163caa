"""Molecules as `GraphData`, and back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs import chemistry
from graphalike.graphs.chemistry import Mol
from graphalike.graphs.columns import Coded, Texts
from graphalike.graphs.data import GraphData, join
from graphalike.graphs.labels import Labelling
from graphalike.graphs.molpickle import unpack
from graphalike.graphs.records import (
    Record,
    combine_labels,
    from_records,
    listed_labels,
    number_labels,
)

_TABLE = Chem.GetPeriodicTable()
_ELEMENTS = [_TABLE.GetElementSymbol(number) for number in range(_TABLE.GetMaxAtomicNumber() + 1)]
_BOND_NAMES = [
    "single" if "DATIVE" in kind.name else kind.name.lower()
    for _, kind in sorted(Chem.BondType.values.items())
]


def _stereo(part: Any) -> str | None:
    return str(part.GetProp("_CIPCode")) if part.HasProp("_CIPCode") else None


ATOM_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "element": lambda atom: _ELEMENTS[atom.GetAtomicNum()],
    "charge": Chem.Atom.GetFormalCharge,
    "isotope": Chem.Atom.GetIsotope,
    "hydrogens": Chem.Atom.GetTotalNumHs,
    "aromatic": Chem.Atom.GetIsAromatic,
    "in_ring": Chem.Atom.IsInRing,
    "stereo": _stereo,
}
BOND_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "bond": lambda bond: _BOND_NAMES[bond.GetBondType()],
    "in_ring": Chem.Bond.IsInRing,
    "stereo": _stereo,
}

# Below this many molecules, asking RDKit for each atom is quicker than unpacking in bulk.
_BULK = 32


def to_mol(data: GraphData, position: int = 0) -> Mol:
    """An RDKit molecule whose atom i is node i of the chosen graph of molecular `data`."""
    with rdBase.BlockLogs():
        smiles = data.columns["smiles"][position]
        mol = chemistry.from_smiles(smiles) if smiles else Chem.Mol()
        if data.labelling.largest_fragment:
            mol, _ = chemistry.largest_fragment(mol)
        Chem.SanitizeMol(mol, Chem.SANITIZE_SYMMRINGS | Chem.SANITIZE_SETHYBRIDIZATION, True)
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol


def molecule_labelling(labelling: Labelling, subject: str) -> Labelling:
    """Fill in the defaults, and refuse attributes that no molecule has."""
    labelling = labelling.resolved(("element",), ("bond",))
    atom_attributes, bond_attributes = labelling.node_attributes, labelling.edge_attributes
    for part, wanted, known in [
        ("node", atom_attributes, ATOM_ATTRIBUTES),
        ("edge", bond_attributes, BOND_ATTRIBUTES),
    ]:
        for attribute in wanted:
            if attribute not in known:
                raise GraphalikeError(
                    f"{subject} cannot be compared by the {part} attribute {quoted(attribute)}: "
                    f"molecules have only {', '.join(known)}."
                )
    return labelling


def from_molecules(
    molecules: Iterable[Any],
    names: Sequence[str],
    labelling: Labelling,
    molfiles: bool = False,
) -> tuple[GraphData, dict[int, str]]:
    """Convert RDKit molecules and SMILES strings (or molfiles), under a `molecule_labelling`.

    Returns the graphs of the valid ones, and what is wrong with each other one, by position.
    """
    atom_attributes, bond_attributes = labelling.node_attributes, labelling.edge_attributes
    in_bulk = (
        len(names) >= _BULK
        and {*atom_attributes} <= {"element", "charge"}
        and {*bond_attributes} <= {"bond"}
        and not (labelling.node_features or labelling.weight)
    )
    converted: list[Any] = []
    spellings: list[str] = []
    indices: list[Sequence[int] | None] = []
    problems: dict[int, str] = {}
    with rdBase.BlockLogs():
        for position, given in enumerate(molecules):
            try:
                if not isinstance(given, str):
                    mol, smiles, atoms = chemistry.from_mol(given)
                elif molfiles:
                    mol, smiles, atoms = chemistry.from_molfile(given)
                else:
                    mol, smiles, atoms = chemistry.from_smiles(given), given, None
            except GraphalikeError as problem:
                problems[position] = str(problem)
                continue
            if labelling.largest_fragment and "." in smiles:
                mol, kept = chemistry.largest_fragment(mol)
                atoms = kept if atoms is None else [atoms[i] for i in kept]
            converted.append(mol.ToBinary(0) if in_bulk else _record(mol, labelling))
            spellings.append(smiles)
            indices.append(atoms)
    data = _from_pickles(converted, labelling) if in_bulk else from_records(converted, labelling)
    return replace(
        data,
        names=Texts.of([name for position, name in enumerate(names) if position not in problems]),
        molecular=True,
        columns={"smiles": Texts.of(spellings)},
        node_names=_atom_names(indices, data),
    ), problems


def relabel_molecules(data: GraphData, labelling: Labelling) -> GraphData:
    """Read converted molecules again from their SMILES, keeping their names and columns."""
    labelling = molecule_labelling(labelling, quoted(data.names[0]))
    fresh, problems = from_molecules(data.columns["smiles"], data.names, labelling)
    for position, problem in problems.items():
        raise GraphalikeError(f"{quoted(data.names[position])}: {problem}.")
    node_names = data.node_names
    if labelling.largest_fragment and not data.labelling.largest_fragment:
        kept = fresh.named_nodes()
        rows = np.array(kept.tolist(), dtype=np.int64)
        rows += np.repeat(data.node_offsets[:-1], fresh.node_counts)
        node_names = data.named_nodes().take(rows)
    return replace(fresh, columns=data.columns, node_names=node_names)


def _record(mol: Mol, labelling: Labelling) -> Record:
    atom_attributes, bond_attributes = labelling.node_attributes, labelling.edge_attributes
    if "in_ring" in atom_attributes + bond_attributes:
        Chem.FastFindRings(mol)
    if "stereo" in atom_attributes + bond_attributes:
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
        Chem.AssignCIPLabels(mol)
    atoms = list(map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())))
    bonds = list(map(mol.GetBondWithIdx, range(mol.GetNumBonds())))
    return Record(
        name="",
        directed=False,
        nodes=range(len(atoms)),
        node_attributes=[{x: ATOM_ATTRIBUTES[x](atom) for x in atom_attributes} for atom in atoms],
        edges=[(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds],
        edge_attributes=[{x: BOND_ATTRIBUTES[x](bond) for x in bond_attributes} for bond in bonds],
    )


def _from_pickles(pickles: Sequence[bytes], labelling: Labelling) -> GraphData:
    bulk = unpack(pickles)
    values: Mapping[str, Callable[[], Coded]] = {
        "element": lambda: listed_labels(bulk.atomic_numbers, _ELEMENTS),
        "charge": lambda: number_labels(bulk.charges),
        "bond": lambda: listed_labels(bulk.bond_types, _BOND_NAMES),
    }
    atom_attributes, bond_attributes = labelling.node_attributes, labelling.edge_attributes
    data = GraphData(
        node_offsets=bulk.node_offsets,
        edge_offsets=bulk.edge_offsets,
        edges=bulk.edges,
        node_labels=combine_labels([values[x]() for x in atom_attributes], len(bulk.charges)),
        edge_labels=combine_labels([values[x]() for x in bond_attributes], len(bulk.edges)),
        names=Texts.blank(len(bulk.node_offsets) - 1),
        labelling=labelling,
    )
    if bulk.understood.all():
        return data
    rest = [_record(Chem.Mol(pickle), labelling) for pickle in compress(pickles, ~bulk.understood)]
    joined_order = np.argsort(~bulk.understood, kind="stable")
    return join([data, from_records(rest, labelling)]).take(np.argsort(joined_order))


def _atom_names(indices: Sequence[Sequence[int] | None], data: GraphData) -> Coded | None:
    if not any(indices):
        return None
    names: list[Hashable] = []
    for atoms, count in zip(indices, data.node_counts.tolist(), strict=True):
        names += atoms or range(count)
    return Coded.of(names)
