"""Molecules as chemists draw them, the second turned and folded to lie like the first."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem, Geometry, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from graphalike.distance.edits import NONE
from graphalike.graphs.chemistry import Mol
from graphalike.graphs.graphset import Graph
from graphalike.graphs.molecules import to_mol
from graphalike.render import svg
from graphalike.render.marks import Mark, Marked
from graphalike.render.svg import Panel

Points = NDArray[np.float64]

# RDKit takes seconds to untangle larger molecules, which are drawn as networks instead.
MOST_ATOMS = 300
# More atom numbers than this would hide the molecule.
MOST_NOTES = 16
BOND_LENGTH, PIXELS_PER_UNIT = 1.5, 24

_BODY = re.compile(r"<!-- END OF HEADER -->(.*)</svg>", re.DOTALL)
_CLASSES = re.compile(r" class='[^']*'")


def as_molecule(graph: Graph) -> Mol | None:
    """The graph as a molecule, if it is one that RDKit can draw."""
    if not graph.data.molecular or not 0 < graph.num_nodes <= MOST_ATOMS:
        return None
    mol = to_mol(graph.data)
    # An edited copy of a molecule has no SMILES.
    return mol if mol.GetNumAtoms() == graph.num_nodes else None


def draw_molecules(mols: Sequence[Mol], sides: Sequence[Marked], image: list[int]) -> list[Panel]:
    """One molecule, or two on panels of one size, with the atoms that `image` pairs aligned."""
    partners = {ours: theirs for ours, theirs in enumerate(image) if theirs != NONE}
    with rdBase.BlockLogs():
        laid = lay_out_molecules(mols, partners)
        drawn = [_draw(mol, side) for mol, side in zip(laid, sides, strict=True)]
    # RDKit centres each molecule on its own canvas. Move them back to a common origin.
    left, top = np.min([-origin for _, origin in drawn], axis=0)
    right, bottom = np.max([(p.width, p.height) - origin for p, origin in drawn], axis=0)
    return [Panel(right - left, bottom - top, p.at(-x - left, -y - top)) for p, (x, y) in drawn]


def lay_out_molecules(mols: Sequence[Mol], partners: dict[int, int]) -> list[Mol]:
    """Copies with coordinates and a Kekulé form."""
    first = _depicted(mols[0])
    laid = [first, *(_laid_like(mol, first, partners) for mol in mols[1:])]
    for mol in laid:
        Chem.KekulizeIfPossible(mol)
    for mol in laid[1:]:
        _copy_double_bonds(mol, first, partners)
    return laid


def _depicted(mol: Mol, fixed: dict[int, Points] | None = None) -> Mol:
    mol = Chem.Mol(mol)
    places = {atom: Geometry.Point2D(*point) for atom, point in (fixed or {}).items()}
    rdDepictor.Compute2DCoords(
        mol, canonOrient=not fixed, coordMap=places, forceRDKit=True, useRingTemplates=True
    )
    if not fixed:
        rdDepictor.StraightenDepiction(mol, minimizeRotation=True)
    return mol


def _positions(mol: Mol) -> Points:
    return np.asarray(mol.GetConformer().GetPositions()[:, :2])


def _laid_like(mol: Mol, model: Mol, partners: dict[int, int]) -> Mol:
    """Build on the part that both share, unless that would distort the molecule; else turn it."""
    free, target = _depicted(mol), _positions(model)
    core = _shared_core(mol, model, partners)
    if len(core) > 2:
        folded = _depicted(mol, {partners[atom]: target[atom] for atom in core})
        if _flaws(folded, free) <= _flaws(free, free):
            return folded
    anchors = core if len(core) > 2 else list(partners)
    if anchors:
        points = _positions(free)
        ours, theirs = points[[partners[atom] for atom in anchors]], target[anchors]
        u, _, vt = np.linalg.svd((ours - ours.mean(axis=0)).T @ (theirs - theirs.mean(axis=0)))
        # A mirror image will do: wedges are chosen afterwards, to fit the coordinates.
        turned = (points - ours.mean(axis=0)) @ u @ vt + theirs.mean(axis=0)
        free.GetConformer().SetPositions(np.column_stack([turned, np.zeros(len(turned))]))
    return free


def _shared_core(mol: Mol, model: Mol, partners: dict[int, int]) -> list[int]:
    """The model's atoms in the largest connected part with the same bonds and rings in both."""
    parts = {atom: [atom] for atom in partners}
    for bond in model.GetBonds():
        u, v = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if u not in parts or v not in parts or parts[u] is parts[v]:
            continue
        twin = mol.GetBondBetweenAtoms(partners[u], partners[v])
        if twin and _ring_size(mol, twin) == _ring_size(model, bond):
            joined = parts[u] + parts[v]
            parts |= dict.fromkeys(joined, joined)
    return max(parts.values(), key=len, default=[])


def _ring_size(mol: Mol, bond: Chem.Bond) -> int:
    return int(mol.GetRingInfo().MinBondRingSize(bond.GetIdx()))


def _flaws(mol: Mol, free: Mol) -> float:
    """Count crowded atoms, stretched bonds and bent rings. Cis must never be shown as trans."""
    gaps, natural = (np.linalg.norm(p[:, None] - p, axis=2) for p in map(_positions, (mol, free)))
    bonded = Chem.GetAdjacencyMatrix(mol).astype(bool)
    rigid = bonded.copy()
    for ring in mol.GetRingInfo().AtomRings():
        rigid[np.ix_(ring, ring)] |= len(ring) < 8
    for bond in mol.GetBonds():
        ends = tuple(bond.GetStereoAtoms())
        if len(ends) == 2 and abs(gaps[ends] - natural[ends]) > 0.3:
            return np.inf
        if bond.GetBondType() == Chem.BondType.TRIPLE:
            for end in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()):
                rigid[np.ix_(bonded[end], bonded[end])] = True
    crowded = ~bonded & (gaps < 0.75 * BOND_LENGTH)
    return float(crowded.sum() + (rigid & (abs(gaps - natural) > 0.25)).sum())


def _copy_double_bonds(mol: Mol, model: Mol, partners: dict[int, int]) -> None:
    """Choose the Kekulé form nearest the model's, so that equal rings do not look different."""
    import networkx as nx

    def ends(bond: Chem.Bond) -> tuple[int, int]:
        return bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()

    single, double = Chem.BondType.SINGLE, Chem.BondType.DOUBLE
    doubles = (ends(bond) for bond in model.GetBonds() if bond.GetBondType() == double)
    wanted = {frozenset(map(partners.get, pair)) for pair in doubles}
    aromatic = {ends(bond): bond for bond in mol.GetBonds() if bond.GetIsAromatic()}
    needy = {atom for pair, b in aromatic.items() if b.GetBondType() == double for atom in pair}
    choices = nx.Graph()
    for pair in filter(needy.issuperset, aromatic):
        choices.add_edge(*pair, weight=1 + (frozenset(pair) in wanted))
    chosen = set(map(frozenset, nx.max_weight_matching(choices, maxcardinality=True)))
    for pair in filter(needy.issuperset, aromatic):
        aromatic[pair].SetBondType(double if frozenset(pair) in chosen else single)


def _draw(mol: Mol, marked: Marked) -> tuple[Panel, Points]:
    """The drawing, and where in it the molecule's (0, 0) lies."""
    names, edited = marked.graph.nodes, marked.edited_nodes()
    for atom in edited if len(edited) <= MOST_NOTES else ():
        mol.GetAtomWithIdx(int(atom)).SetProp("atomNote", str(names[atom]))
    mol = rdMolDraw2D.PrepareMolForDrawing(mol, kekulize=False, addChiralHs=False)

    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1)
    options = drawer.drawOptions()
    # Colour means an edit and nothing else.
    options.setAtomPalette({-1: _rgb(svg.INK)})
    options.setAtomNoteColour(_rgb(Mark.KEPT.line))
    options.clearBackground = options.prepareMolsBeforeDrawing = False
    options.scalingFactor, options.bondLineWidth = PIXELS_PER_UNIT, 1.6
    options.annotationFontScale, options.padding = 0.62, 0.06
    drawer.DrawMolecule(mol)
    drawer.FinishDrawing()

    places = np.array([tuple(drawer.GetDrawCoords(atom)) for atom in range(mol.GetNumAtoms())])
    (strokes,) = _BODY.findall(drawer.GetDrawingText())
    body = _highlights(marked, places) + _CLASSES.sub("", strokes)
    edge = 0.5 * PIXELS_PER_UNIT
    panel = Panel(drawer.Width(), drawer.Height(), body)
    origin = places[0] - _positions(mol)[0] * (1, -1) * PIXELS_PER_UNIT + edge
    return Panel(panel.width + 2 * edge, panel.height + 2 * edge, panel.at(edge, edge)), origin


def _highlights(marked: Marked, places: Points) -> str:
    """A band under each marked bond and a disc under each marked atom."""
    parts = []
    for (u, v), mark in zip(marked.graph.data.edges.tolist(), marked.edges, strict=True):
        if mark.stands_out:
            (x1, y1), (x2, y2) = places[u], places[v]
            pen = {"stroke": mark.fill, "stroke_linecap": "round", "class_": f"edge {mark.word}"}
            parts.append(
                svg.element("line", "", x1=x1, y1=y1, x2=x2, y2=y2, stroke_width=13, **pen)
            )
    for (x, y), mark in zip(places, marked.nodes, strict=True):
        if mark.stands_out:
            radius = 10 if mark is Mark.COMMON else 12
            kind = f"node {mark.word}"
            parts.append(svg.element("circle", cx=x, cy=y, r=radius, fill=mark.fill, class_=kind))
    return "".join(parts)


def _rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))
