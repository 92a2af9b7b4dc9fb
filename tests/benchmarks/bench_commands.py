"""Every command on a small input, where start-up counts most, and on an ordinary one.

Each run has an empty cache. The large inputs are in the benchmarks of each job.
"""

import gzip
import os
import subprocess
import tempfile
from pathlib import Path

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import GAPFILL, measure_command, report

EXAMPLES = RESOURCES / "examples"


def write_members(family, count, path):
    members = read_records(family).items[:count]
    path.write_text("".join(f">{member.name}\n{member.residues}\n" for member in members))
    return path


def write_labels(table, count, path):
    with gzip.open(table, "rt") as stream:
        heading, *rows = stream
    path.write_text(heading + "".join(rows[:: len(rows) // count][:count]))
    return path


def commands(data, folder):
    serpins = data / "gaps/families/serpin.fasta.gz"
    flavodoxins = data / "gaps/families/flavodoxin.fasta.gz"
    scaffold, globins = EXAMPLES / "haemoglobin_beta.fasta", EXAMPLES / "globins.fasta"
    labels = write_labels(data / "cath/sequences.tsv.gz", 2000, folder / "labels.tsv")
    return {
        "--version": ["--version"],
        "fill: the example": ["fill", scaffold, "--homologs", globins],
        "search: the example's globins": ["search", scaffold, "--database", globins],
        "assemble: the example": ["assemble", EXAMPLES / "simulated_antibody_reads.csv"],
        "classify: one sequence": ["classify", write_members(serpins, 1, folder / "1.fasta")],
        "classify: one structure": ["classify", EXAMPLES / "structures/1A8O.pdb.gz"],
        "classify: 61 predicted models": ["classify", data / "predicted"],
        "classify: the same, with their coordinates": [
            "classify", data / "predicted", "--coordinates", folder / "domains.zip"
        ],
        "evaluate: 200 gaps twice, in 1,842 serpins": [
            "evaluate", "--homologs", serpins, "--method", "default"
        ],
        "kmers: 2,000 sequences, both protocols": ["kmers", labels],
        "train: 100 flavodoxins, both protocols": [
            "train", "--homologs", write_members(flavodoxins, 100, folder / "100.fasta")
        ],
    }  # fmt: skip


def main():
    with tempfile.TemporaryDirectory() as folder:
        for label, words in commands(data_folder(), Path(folder)).items():
            environment = {**os.environ, "GAPFILL_CACHE": tempfile.mkdtemp(dir=folder)}
            cost = measure_command([*GAPFILL, *words], env=environment, stderr=subprocess.DEVNULL)
            report(label, cost)


if __name__ == "__main__":
    main()
