"""Whether real top-down fragments find an amide written for its acid, or the reverse.

python -m tests.benchmarks.score_amides
"""

from collections import Counter

from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.formats.sequences.files import parse_records
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training.data import data_folder
from tests.benchmarks.scoring import show
from tests.filling.trastuzumab import HEAVY

SWAPPED = dict(zip("NDQE", "DNEQ", strict=True))
# The Fd is 226 residues, and is laid on a longer stretch of its heavy chain.
FD_SIZE, WRITTEN_SIZE = 226, 235


def outcomes(residues, spectra_path, size=None):
    spectra = SampleSpectra({"scans": read_spectra(spectra_path)})

    def marks(written):
        found = spectra.fragment_map(Scaffold("", written), Chemistry(detect_cysteine=True))
        return [range(shift.start, shift.stop) for shift in found.shifts if abs(shift.mass) < 1.5]

    counts = Counter(marks_on_the_true_chain=len(marks(residues)))
    for at, residue in enumerate(residues[:size]):
        if residue in SWAPPED:
            found = marks(residues[:at] + SWAPPED[residue] + residues[at + 1 :])
            counts["unmarked" if not found else "marked" if at in found[0] else "misplaced"] += 1
    return counts


def main():
    for case in sorted((data_folder() / "gaps/fragment_cases").iterdir()):
        protein = parse_records((case / "targets.fasta").read_text()).items[0]
        show(case.name, outcomes(protein.residues, case / "fragments.msalign.gz"))
    fd = data_folder() / "spectra/trastuzumab_fd_middle_down.mgf"
    show("Fd", outcomes(HEAVY[:WRITTEN_SIZE], fd, FD_SIZE))


if __name__ == "__main__":
    main()
