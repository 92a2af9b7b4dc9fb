"""Rebuild resources/examples/simulated_antibody_reads.csv.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.example_reads

The reads are simulated from the published sequence of an antibody that no assembling model was
fitted on, with a real tool's rates of error.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.variable_domains import therapeutic_antibodies

ANTIBODY = "Ustekinumab"
_DEPTH = 25  # by hand
_NOISE_READS = 200  # by hand


def example_chains(data: Path) -> list[str]:
    """Its heavy and its light chain, as a human IgG1 with kappa."""
    domains = {record.name: record.residues for record in therapeutic_antibodies(data)}
    return [
        domains[f"{ANTIBODY}_{domain}"] + genes("constant", chain)[0].residues
        for domain, chain in (("VH", "heavy"), ("VL", "kappa"))
    ]


def write_reads(chains: Sequence[str], profile: simulated_reads.ErrorProfile, path: Path) -> None:
    rng = np.random.default_rng(0)
    reads = [
        read for chain in chains for read in simulated_reads.digest(chain, _DEPTH, profile, rng)
    ]
    reads += simulated_reads.noise(_NOISE_READS, profile, rng)
    rows = (
        f"{read.residues},{' '.join(f'{100 * each:.0f}' for each in read.confidence)}\n"
        for read in (reads[row] for row in rng.permutation(len(reads)))
    )
    path.write_text("".join(["Peptide,local confidence (%)\n", *rows]), newline="\n")


if __name__ == "__main__":
    folder = data_folder()
    peaks = simulated_reads.measure_profile(folder / "gaps/peptide_cases/trastuzumab")
    write_reads(example_chains(folder), peaks, RESOURCES / "examples/simulated_antibody_reads.csv")
