"""What `--correct` mends in real scaffolds and assemblies, and what it changes in right ones."""

from Bio.Align import PairwiseAligner

from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler, suggest_corrections
from gapfill_gui.training.data import data_folder

SETTINGS = FillSettings()
# Some truths hold only the variable domains, so overhanging ends are free.
ALIGNER = PairwiseAligner(match_score=1, mismatch_score=-1, gap_score=-1.5, end_gap_score=0)


def corrected(path, homologs=()):
    """Each scaffold of the file with its first fills, before and after its corrections."""
    filler = make_filler(SETTINGS, homologs)
    for scaffold in read_scaffolds(path).items:
        result = filler.fill(scaffold)
        changes = suggest_corrections(result, SETTINGS, homologs)
        mended = apply_corrections(ScaffoldEntry.of(scaffold), changes).scaffold
        yield completed(scaffold, result), completed(mended, result), scaffold, changes


def completed(scaffold, result):
    residues = scaffold.residues
    for gap, fill in reversed(list(zip(scaffold.gaps, result.first_sequences, strict=True))):
        residues = residues[: gap.position] + fill + residues[gap.position :]
    return residues


def errors(sequence, truths):
    """Substitutions and indels against the nearest truth, with I and L as different."""
    truth = max(truths, key=lambda record: ALIGNER.score(sequence, record.residues))
    counts = ALIGNER.align(sequence, truth.residues)[0].counts()
    return counts.mismatches + counts.internal_gaps


def compare(path, truth_path, homologs=()):
    truths = read_records(truth_path).items
    pairs = [[errors(text, truths) for text in each[:2]] for each in corrected(path, homologs)]
    figures = ", ".join(f"{before} -> {after}" for before, after in pairs)
    print(f"{path.parent.name}/{path.name}: wrong residues {figures}", flush=True)


def main():
    gaps = data_folder() / "gaps"
    for scaffold in ("mabcampath_scaffold.txt", "cah2_scaffold.fasta"):
        stem = gaps / "published" / scaffold.partition("_")[0]
        homologs = read_records(stem.with_name(f"{stem.name}_homologs.txt")).items
        compare(stem.with_name(scaffold), stem.with_name(f"{stem.name}_target.txt"), homologs)
    for path in sorted((gaps / "assemblies").glob("*/*.fasta")):
        if path.stem != "truth":
            compare(path, path.with_stem("truth"))
    known = changed = 0
    for case in sorted((gaps / "cases").iterdir()):
        homologs = read_records(case / "homologs.fasta.gz").items
        for *_, scaffold, changes in corrected(case / "mass.fasta", homologs):
            known += len(scaffold.residues)
            changed += sum(change.stop - change.start for change in changes)
    print(f"Error-free scaffolds: {changed} of {known:,} known residues changed")


if __name__ == "__main__":
    main()
