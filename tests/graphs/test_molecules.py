import subprocess
import sys

import networkx as nx
import pytest
from contents import contents
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import AllChem

import graphalike as ga
from graphalike.graphs.molecules import to_mol
from graphalike.graphs.molpickle import unpack

ODD = [
    *("[13CH3:5][CH2:200]/C=C/[O-]", "*CC", "C" * 300, "[H][H]", "[2H]OC", "[Fe+3].[Cl-]"),
    *("n1ccccc1->[Cu]", "CN(=O)=O", "O=c1ccc(=O)cc1", "c1ccccc1c1ccccc1", "C[C@H](N)O"),
]


@pytest.fixture(scope="module")
def nci():
    with open(f"{RDConfig.RDDataDir}/NCI/first_5K.smi") as file:  # noqa: PTH123
        return [line.split()[0] for line in file]


def rdkit_contents(mol):
    nodes = {a.GetIdx(): (a.GetSymbol(), a.GetFormalCharge()) for a in mol.GetAtoms()}
    kinds = {b: str(b.GetBondType()).lower().replace("dative", "single") for b in mol.GetBonds()}
    ends = {(frozenset([b.GetBeginAtomIdx(), b.GetEndAtomIdx()]), k): 1 for b, k in kinds.items()}
    return False, nodes, ends


def isomorphic(a, b):
    same = {"node_match": dict.__eq__, "edge_match": dict.__eq__}
    return nx.is_isomorphic(a.to_networkx(), b.to_networkx(), **same)


@pytest.mark.parametrize("count", [0, 1500], ids=["one by one", "in bulk"])
def test_smiles_give_the_atoms_and_bonds_of_rdkits_full_check(nci, count):
    with rdBase.BlockLogs():
        mols = {smiles: Chem.MolFromSmiles(smiles) for smiles in ODD + nci[:count] + ODD}
    mols = {smiles: Chem.RemoveAllHs(mol) for smiles, mol in mols.items() if mol}
    found = ga.GraphSet(list(mols), node_label=["element", "charge"])
    assert list(map(contents, found)) == list(map(rdkit_contents, mols.values()))


def test_this_rdkits_binary_form_is_understood(nci):
    mols = [Chem.MolFromSmiles(smiles) for smiles in [ODD[0], *nci[:100], "*C"]]
    assert unpack([mol.ToBinary(0) for mol in mols]).understood.tolist() == [True] * 101 + [False]


def test_odd_valences_and_rings_with_no_kekule_form_are_kept():
    assert ga.Graph("FC(F)(F)(F)c1ccccc1").data.edge_labels.tolist().count("aromatic") == 6
    assert isomorphic(ga.Graph("FC(F)(F)(F)c1ccccc1"), ga.Graph("FC(F)(F)(F)C1=CC=CC=C1"))
    assert ga.Graph("Cc1cccn1").data.edge_labels.tolist() == ["single"] + ["aromatic"] * 5


def test_spelling_hydrogens_and_file_format_change_nothing(nci, tmp_path):
    mols = [Chem.MolFromSmiles(smiles) for smiles in nci[:60]]
    with Chem.SDWriter(tmp_path / "a.sdf") as writer:
        for mol in mols:
            writer.write(Chem.AddHs(mol))
    labels = ["element", "hydrogens"]
    plain = ga.GraphSet(nci[:60], labels)
    for other in [
        ga.GraphSet(mols, labels),
        ga.GraphSet([Chem.MolToSmiles(Chem.AddHs(mol)) for mol in mols], labels),
        ga.read(tmp_path / "a.sdf", labels),
    ]:
        assert all(map(isomorphic, plain, other))


@pytest.mark.parametrize("largest_fragment", [False, True])
def test_a_molecule_is_redrawn_in_node_order_and_keeps_its_atom_numbers(largest_fragment):
    mol = Chem.AddHs(Chem.MolFromSmiles("[Na+].[O-]C(=O)c1ccncc1Cl"))
    mol = Chem.RenumberAtoms(mol, list(range(mol.GetNumAtoms()))[::-1])
    for given in (mol, Chem.MolToSmiles(mol, canonical=False)):
        (graph,) = ga.GraphSet([given], largest_fragment=largest_fragment)
        drawn = to_mol(graph.data)
        assert graph.num_nodes == 11 - largest_fragment
        assert [atom.GetSymbol() for atom in drawn.GetAtoms()] == graph.data.node_labels.tolist()
        assert all(drawn.GetBondBetweenAtoms(u, v) for u, v in graph.data.edges.tolist())
    whole = ga.GraphSet([mol])
    for (graph,) in (ga.GraphSet(x, largest_fragment=largest_fragment) for x in ([mol], whole)):
        assert all(mol.GetAtomWithIdx(i).GetSymbol() == x for i, x in contents(graph)[1].items())


def test_a_tie_for_largest_fragment_does_not_depend_on_spelling():
    assert isomorphic(*ga.GraphSet(["CCO.CCN", "NCC.OCC"], largest_fragment=True))


def test_stereo_counts_only_when_asked_for(tmp_path):
    pair = ["C[C@H](N)O", "C[C@@H](N)O"]
    assert isomorphic(*ga.GraphSet(pair))
    left, right = ga.GraphSet(pair, node_label=["element", "stereo"])
    assert not isomorphic(left, right)
    mol = Chem.AddHs(Chem.MolFromSmiles(pair[0]))
    AllChem.EmbedMolecule(mol, randomSeed=1)
    Chem.MolToMolFile(mol, tmp_path / "a.mol")
    assert isomorphic(left, ga.read(tmp_path / "a.mol", node_label=["element", "stereo"])[0])
    assert {*ga.Graph("C/C=C\\C", edge_label="stereo").data.edge_labels.tolist()} == {None, "Z"}


def test_sd_records_keep_their_names_and_properties_whatever_the_blank_lines(tmp_path):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CO"))
    records = [f"é{block}> <p>\n1\n2\n\n", f"{block}>  <ID>  (2)\nx\n\n", f"\n\n{block}", "bad\n"]
    (tmp_path / "a.sdf").write_bytes("$$$$\n".join(records).replace("\n", "\r\n").encode())
    with pytest.warns(ga.SkippedRecordsWarning, match="line 37: the record is not a valid molfile"):
        found = ga.read(tmp_path / "a.sdf", skip_invalid=True)
    assert found.names == ["é", "x", "a:3"]
    assert found.columns == {"smiles": ["CO"] * 3, "p": ["1\n2", "", ""], "ID": ["", "x", ""]}


def test_worker_processes_do_not_run_an_unguarded_script_again(tmp_path):
    (tmp_path / "a.smi").write_text("CCO\nc1ccccc1\nC1\n" * 6000)
    (tmp_path / "script.py").write_text(
        "import threading, graphalike as ga\n"
        "print('started')\n"
        "def work():\n"
        "    graphs = ga.read('a.smi', skip_invalid=True, workers=2)\n"
        "    print(graphs.data.node_counts.tolist() == [3, 6] * 6000, graphs.names[-1])\n"
        "(thread := threading.Thread(target=work)).start()\n"
        "thread.join()\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["started", "True a:17999"], done.stderr
