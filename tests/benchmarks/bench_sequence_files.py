"""Reading homologs and scaffolds, beside Biopython's FASTA reader."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from gapfill_gui.formats.sequences.files import parse_scaffolds, read_records
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call, measure_command, report

OURS = (
    "from gapfill_gui.formats.sequences.files import *;"
    "read_records(Path(__import__('sys').argv[1]))"
)
THEIRS = "import sys; from Bio import SeqIO; list(SeqIO.parse(sys.argv[1], 'fasta'))"


def biopython(path):
    from Bio import SeqIO

    return [(record.id, str(record.seq).upper()) for record in SeqIO.parse(path, "fasta")]


def main():
    source = data_folder() / "gaps/published/cah2_homologs.txt"
    baseline = measure_command([sys.executable, "-c", THEIRS, source], repeats=3)
    report("Biopython: 1,000 homologs, start-up included", baseline)
    ours = measure_command([sys.executable, "-c", OURS, source], repeats=3)
    report("GapFill: 1,000 homologs, start-up included", ours, baseline)
    with tempfile.TemporaryDirectory() as folder:
        for copies, repeats in ((1, 5), (100, 1)):
            path = Path(folder) / "homologs.fasta"
            text = source.read_text()
            path.write_text("".join(text.replace(">", f">{n}.") for n in range(copies)))
            baseline = measure_call(partial(biopython, path), repeats)
            report(f"Biopython: {copies},000 homologs", baseline)
            ours = measure_call(partial(read_records, path), repeats)
            report(f"GapFill: {copies},000 homologs", ours, baseline)
    residues = "".join(record.residues for record in read_records(source).items)
    scaffold = "[420.18]".join(residues[start : start + 175] for start in range(0, 35_175, 175))
    report("GapFill: 35,000 residues, 200 gaps", measure_call(partial(parse_scaffolds, scaffold)))


if __name__ == "__main__":
    main()
