"""An Fc that follows no variable domain, and the protein that it is fused to."""

from collections.abc import Sequence
from itertools import permutations

from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.constant_regions import constant_draft, lone_fc
from gapfill_gui.assembly.contigs import is_misread_copy
from gapfill_gui.assembly.domains import unexplained
from gapfill_gui.assembly.germline_families import GivenGenes
from gapfill_gui.assembly.linkers import LEFT_TO_LINKER, is_read_through, linker
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.residues import merge_isoleucine

# The parts of one chain are read alike. One has at least this share of another's depth.
PART_SHARE = 0.1  # by hand


def with_fc(
    proteins: Sequence[ChainDraft], sample: Sample, given: GivenGenes, progress: Progress
) -> list[ChainDraft]:
    """The proteins and any lone Fc: as one chain with a protein, if reads lead between the two."""
    sequences = [protein.sequence for protein in proteins]
    reads = unexplained(sample, sequences)
    region = lone_fc(reads, given)
    least = PART_SHARE * max(map(sample.depth, sequences), default=0)
    if not region or reads.depth(region.sequence) <= least:
        return [*proteins]
    if is_misread_copy(merge_isoleucine(region.sequence), sequences):
        return [*proteins]
    progress.report(0, 0, "Following the Fc")
    fc = constant_draft(region._replace(start=region.start + LEFT_TO_LINKER), reads, progress)
    for protein in proteins:
        origin = f"{protein.origin}, {region.words}"
        others = [each for each in proteins if each is not protein]
        for first, second in permutations([protein.pieces, (fc,)]):
            before, after = first[-1].sequence, second[0].sequence
            if is_read_through(link := linker(sample, before, after, progress)):
                pieces = (*first, link, second[0].after(before + link.sequence), *second[1:])
                return [ChainDraft(ChainKind.PROTEIN, origin, pieces, second[0] is fc), *others]
    return [*proteins, ChainDraft(ChainKind.FC, f"near {region.words}", (fc,), True)]
