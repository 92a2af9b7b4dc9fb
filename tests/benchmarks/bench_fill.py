"""`gapfill fill` beside phmmer's search alone, and how it grows with its input."""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, cut_gaps
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import GAPFILL, measure_call, measure_command, report


def phmmer(case):
    import pyhmmer

    def load(name):
        alphabet = pyhmmer.easel.Alphabet.amino()
        with pyhmmer.easel.SequenceFile(case / name, digital=True, alphabet=alphabet) as stream:
            return stream.read_block()

    targets, homologs = load("targets.fasta"), load("homologs.fasta.gz")
    return measure_call(lambda: list(pyhmmer.hmmer.phmmer(targets, homologs, cpus=1)))


def fill(scaffolds, homologs):
    command = [*GAPFILL, "fill", scaffolds, "--homologs", homologs, "--jobs", 1]
    return measure_command(command, stderr=subprocess.DEVNULL)


def mutated(residues, rng, rate):
    letters = np.array(list(residues))
    changed = rng.random(len(letters)) < rate
    letters[changed] = rng.choice(list(ALPHABET), changed.sum())
    return "".join(letters)


def large_inputs(families, folder):
    rng = np.random.default_rng(0)
    members = read_records(families / "peroxidase.fasta.gz").items
    scaffold, homologs = folder / "scaffold.fasta", folder / "homologs.fasta.gz"

    def run(label, record, others, **options):
        hidden = cut_gaps(record, GapKind.MASS, rng, **options).scaffold
        scaffold.write_text(f">scaffold\n{write_scaffold(hidden)}\n")
        with gzip.open(homologs, "wt", compresslevel=1) as stream:
            stream.writelines(f">h{i}\n{residues}\n" for i, residues in enumerate(others))
        report(f"{label}, {len(hidden.gaps)} gaps", fill(scaffold, homologs))

    for count in (1_000, 10_000, 100_000):
        others = (mutated(members[i % len(members)].residues, rng, 0.05) for i in range(count))
        run(f"{count:,} homologs", members[0], others)
    for size in (3_500, 35_000):
        chain = "".join(rng.choice(list(ALPHABET), size))
        others = (mutated(chain, rng, 0.15) for _ in range(10))
        run(f"{size:,} residues, 10 homologs", Record("", chain), others, spacing=(160, 170))
    others = (member.residues for member in members[1:1000])
    run("100-residue gap", members[0], others, lengths=(100, 100), spacing=(80, 80))


def main():
    gaps = data_folder() / "gaps"
    # First, because a child's peak memory starts from this process's.
    with tempfile.TemporaryDirectory() as folder:
        large_inputs(gaps / "families", Path(folder))
    cases = sorted((gaps / "cases").iterdir())
    for case in cases if "--full" in sys.argv else cases[1:3]:
        baseline = phmmer(case)
        report(f"{case.name}: phmmer", baseline)
        for kind in ("length", "mass"):
            cost = fill(case / f"{kind}.fasta", case / "homologs.fasta.gz")
            report(f"{case.name}: {kind}", cost, baseline)


if __name__ == "__main__":
    main()
