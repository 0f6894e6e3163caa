"""Write a SMILES file for the index benchmarks: real molecules, filled up with edits of them.

    python benchmarks/million_molecules.py million.smi

Each edited copy has one to three atoms replaced, inserted, attached or deleted, and passes RDKit's
full check. Lines are shuffled, so any prefix of the file is a fair sample.
"""

import argparse
import csv
import gzip
import os
import random
import re
from pathlib import Path

from rdkit import Chem, RDLogger

ATOM = re.compile(r"\[.*?\]|Cl|Br|[BCNOPSFIcnos]")
NEW_ATOMS = ["C", "C", "C", "C", "N", "O", "S"]
NEW_BRANCHES = ["(C)", "(C)", "(N)", "(O)", "(F)", "(Cl)"]


def real_molecules() -> list[str]:
    found = []
    for path in sorted(Path(os.environ["GRAPHALIKE_DATA"], "data", "smiles").iterdir()):
        with gzip.open(path, "rt") as lines:
            if ".csv" in path.suffixes:
                found += [row["smiles"] for row in csv.DictReader(lines)]
            else:
                found += [line.split()[0] for line in lines]
    return found


def edit(smiles: str, chance: random.Random) -> str:
    atom = chance.choice(list(ATOM.finditer(smiles)))
    replacement = {"c": "n", "n": "c"}.get(atom[0]) or chance.choice(NEW_ATOMS)
    inserted, attached = atom[0] + chance.choice(NEW_ATOMS), atom[0] + chance.choice(NEW_BRANCHES)
    text = chance.choice([replacement, attached, *([inserted, ""] if atom[0].isupper() else [])])
    return (smiles[: atom.start()] + text + smiles[atom.end() :]) or smiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=1_000_000)
    options = parser.parse_args()
    RDLogger.DisableLog("rdApp.*")
    chance, real = random.Random(0), real_molecules()
    molecules = {smiles: f"real{i}" for i, smiles in enumerate(real)}
    while len(molecules) < options.count:
        source = chance.choice(real)
        # Staying with one source keeps large molecules, whose edits fail more, their share.
        for _ in range(20):
            copy = source
            for _ in range(chance.randint(1, 3)):
                copy = edit(copy, chance) if ATOM.search(copy) else copy
            if copy not in molecules and Chem.MolFromSmiles(copy):
                molecules[copy] = f"edited{len(molecules)}"
                break
    lines = [f"{smiles} {name}\n" for smiles, name in molecules.items()]
    chance.shuffle(lines)
    options.output.write_text("".join(lines[: options.count]))


if __name__ == "__main__":
    main()
