"""Score contigs, assembled with no template, on proteins whose sequences are known.

    python -m tests.benchmarks.score_contigs simulated --count 40
    python -m tests.benchmarks.score_contigs real

`simulated` samples hold three unrelated proteins at different depths. `real` ones are those of
$GAPFILL_DATA/assembly, thinned, with the germlines withheld. I and L count as one.

`longest` is the mean, over samples, of the most right residues in one piece. A chimera is a place
where a contig passes from one stretch of the truth to another, and it is sure if no residue there
is in doubt. `joins` are made by mass alone, and `false_joins` are the chimeras among them.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from Bio import Align

from gapfill_gui.assembly.confidence import residue_chances
from gapfill_gui.assembly.contigs import longest_contigs
from gapfill_gui.assembly.drafting import Drafts, without_contaminants
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.evaluation.trials import SURE
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_assembly import read_files, read_truths
from tests.benchmarks.scoring import Figures, parser_for, show

ALIGNER = Align.PairwiseAligner(
    mode="local", match_score=2, mismatch_score=-2, open_gap_score=-4, extend_gap_score=-2
)
# That of eight residues in a row.
LEAST_SCORE = 16
SHARES = (0.03, 0.1, 0.3, 1.0)


class Piece(NamedTuple):
    """A contig's residues from `start` to before `stop`, and which of them are right."""

    start: int
    stop: int
    true_start: int
    true_stop: int
    right: list[int]


def pieces(contig: str, truth: str, offset: int = 0) -> list[Piece]:
    """The stretches of a contig that each follow one stretch of the truth, in order."""
    if not contig or ALIGNER.score(truth, contig) < LEAST_SCORE:
        return []
    true, own = ALIGNER.align(truth, contig)[0].indices.tolist()
    pairs = zip(true, own, strict=True)
    right = [offset + j for i, j in pairs if min(i, j) >= 0 and truth[i] == contig[j]]
    start, stop = own[0], own[-1] + 1
    best = Piece(offset + start, offset + stop, true[0], true[-1] + 1, right)
    return [*pieces(contig[:start], truth, offset), best, *pieces(contig[stop:], truth, best.stop)]


def contig_counts(sample: Sample, truth: str) -> Counter[str]:
    sample, truth, total = without_contaminants(sample), merge_isoleucine(truth), Counter[str]()
    drafts = Drafts(longest_contigs(sample, "", UNWATCHED), sample, [])
    for draft, chain in zip(drafts.chains, drafts.weighed(), strict=True):
        found = pieces(chain.sequence, truth)
        is_sure = np.minimum(residue_chances(chain), chain.ceilings) >= SURE
        for piece in found:
            total["longest"] = max(total["longest"], len(piece.right))
            total["sure"] += int(is_sure[piece.start : piece.stop].sum())
            total["sure_right"] += int(is_sure[piece.right].sum())
        total["joins"] += len(draft.joins) if found else 0
        for first, second in pairwise(found):
            if abs(second.true_start - first.true_stop - (second.start - first.stop)) > 3:
                # The two stretches may share a few residues, in any of which the turn may lie.
                start, stop = first.stop - 6, second.start + 6
                total["chimeras"] += 1
                total["sure_chimeras"] += bool(is_sure[start:stop].all())
                total["false_joins"] += any(start <= place <= stop for place, _ in draft.joins)
    return total


def simulated_samples(count: int, rng: np.random.Generator) -> Iterator[tuple[Sample, str]]:
    profiles = simulated_reads.real_profiles(data_folder())
    by_name = simulated_reads.families(data_folder())
    del by_name["therapeutic_antibodies"]
    families = simulated_reads.scoring_half(by_name)
    for number in range(count):
        profile = profiles[number % len(profiles)].varied(rng)
        chosen = (families[row] for row in rng.choice(len(families), 3, replace=False))
        proteins = [family[rng.integers(len(family))].residues for family in chosen]
        reads = simulated_reads.noise(2000, profile, rng)
        for protein, depth in zip(proteins, (rng.choice([8, 15, 30]), 6, 3), strict=True):
            reads += simulated_reads.digest(protein, depth, profile, rng)
        yield Sample(ReadIndex.of([ReadSet.of(reads)])), "X".join(proteins)


def real_samples(rng: np.random.Generator) -> Iterator[tuple[Sample, str]]:
    for folder in sorted((data_folder() / "assembly").iterdir()):
        sample = Sample(ReadIndex.of([load_reads(path) for path in read_files(folder)]))
        truth = "X".join(chain.residues.upper() for chain in read_truths(folder))
        for share in SHARES:
            yield sample.without(rng.random(len(sample.starts)) > share), truth


def contig_figures(samples: Iterator[tuple[Sample, str]]) -> Figures:
    counts = [contig_counts(*each) for each in samples]
    names = ("sure", "sure_right", "joins", "false_joins", "chimeras", "sure_chimeras")
    totals = {name: sum(each[name] for each in counts) for name in names}
    return {"n": len(counts), "longest": np.mean([each["longest"] for each in counts])} | totals


def main():
    parser = parser_for(__doc__)
    parser.add_argument("run", choices=("simulated", "real"))
    parser.add_argument("--count", type=int, default=40, help="simulated samples")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    is_real = arguments.run == "real"
    samples = real_samples(rng) if is_real else simulated_samples(arguments.count, rng)
    show(arguments.run, contig_figures(samples))


if __name__ == "__main__":
    main()
