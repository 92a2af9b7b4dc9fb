"""Protein Blocks, naming a domain, and a batch of 500 files. `--full` adds a tenfold batch."""

import argparse
import itertools
import tempfile
from pathlib import Path

from Bio.PDB import PDBParser, PPBuilder

from gapfill_gui.cath.relatives import default_for_structures
from gapfill_gui.formats.cath_folder import read_chains
from gapfill_gui.formats.structures.files import read_structure
from gapfill_gui.structures.blocks import protein_blocks
from gapfill_gui.training.data import data_folder
from tests.benchmarks.cath_samples import pdb_text
from tests.benchmarks.measure import GAPFILL, measure_call, measure_command, report

# The table has backbones only, so copies stand in for the other atoms of a real file.
ATOMS = {"N": 0, "CA": 1, "C": 2, "O": 2, "CB": 1, "CG": 1, "CD": 1, "CE": 1}


def biopython_angles(path):
    chain = next(PDBParser(QUIET=True).get_structure("", path).get_chains())
    return [peptide.get_phi_psi_list() for peptide in PPBuilder().build_peptides(chain)]


def pbxplore_blocks(path):
    import pbxplore

    return [pbxplore.assign(c.get_phi_psi_angles()) for _, c in pbxplore.chains_from_files([path])]


def bench_blocks(path):
    ours = measure_call(lambda: protein_blocks(read_structure(path).chains[0]), repeats=50)
    try:
        name, peer = "PBxplore", measure_call(lambda: pbxplore_blocks(str(path)), repeats=10)
    except ImportError:
        name, peer = "Biopython, angles only", measure_call(lambda: biopython_angles(path), 5)
    print(
        f"Protein Blocks of 395 residues: {ours.cpu * 1e3:.2f} ms; {name}: {peer.cpu * 1e3:.1f} ms"
    )


def bench_naming(rows):
    domains, classifier = [domain for _, domain in rows[::100]], default_for_structures()
    cost = measure_call(lambda: [classifier.predict([domain]) for domain in domains])
    size, each = sum(map(len, domains)) / len(domains), cost.cpu / len(domains)
    print(f"Naming a domain of {size:.0f} residues: {each * 1e3:.1f} ms")


def bench_batch(chains, count):
    with tempfile.TemporaryDirectory() as scratch:
        for index, chain in zip(range(count), itertools.cycle(chains)):
            Path(scratch, f"{index}.pdb").write_text(pdb_text(chain, atoms=ATOMS))
        report(
            f"{count} files of about 250 residues", measure_command([*GAPFILL, "classify", scratch])
        )


def bench_complex(chains):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "complex.pdb")
        path.write_text("TER\n".join(pdb_text(chain, " ", ATOMS) for chain in chains[:100]))
        report("a complex of 100 chains", measure_command([*GAPFILL, "classify", path]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    data = data_folder()
    bench_blocks(data / "inputs" / "structures" / "4WGV_chain_C_only.pdb")
    chains = [chain for _, chain in read_chains(data / "cath", "chains") if 180 < len(chain) < 330]
    bench_batch(chains, 500)
    bench_complex(chains)
    if full:
        bench_batch(chains, 5000)
    # Last, because a child's peak memory starts from this process's.
    bench_naming(read_chains(data / "cath", "structures"))


if __name__ == "__main__":
    main()
