"""From a sample's reads to drafts of its chains: antibodies, homologs' proteins, or contigs."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gapfill_gui.assembly.antibodies import Antibodies, antibody_chains
from gapfill_gui.assembly.antibody_homologs import given_genes, is_antibody
from gapfill_gui.assembly.chains import ChainDraft, ChainKind, WeighedChain
from gapfill_gui.assembly.contigs import free_draft, further_end, longest_contigs
from gapfill_gui.assembly.domains import own_reads, unexplained
from gapfill_gui.assembly.fusions import PART_SHARE, with_fc
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.relatives import homologous_chains
from gapfill_gui.assembly.ties import chain_ties
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record

# A few misread peptides of the first protein can match one of its relatives, and make no chain.
_SHORTEST_FURTHER_CHAIN = 25  # by hand
# Beside an antibody, a contig is given if it is read so many times as deeply.
_OVER_TRACE = 3.0  # by hand


class Drafts(NamedTuple):
    """Chains, the reads that are no contaminant's, and antibody chains beyond those asked for."""

    chains: list[ChainDraft]
    sample: Sample
    further: list[tuple[ChainKind, str]]

    def weighed(self) -> list[WeighedChain]:
        """Each chain beside the reads that no other accounts for better."""
        sequences = _sequences(self.chains, self.further)
        ties = chain_ties(self.sample, sequences)
        return [
            WeighedChain.of(
                chain,
                own_reads(self.sample, chain.sequence, sequences),
                sequences[:row] + sequences[row + 1 :],
                ties[row],
            )
            for row, chain in enumerate(self.chains)
        ]


def _sequences(chains: Sequence[ChainDraft], further: Sequence[tuple[ChainKind, str]]) -> list[str]:
    return [*(chain.sequence for chain in chains), *(sequence for _, sequence in further)]


@cache
def _contaminants() -> str:
    """The usual proteases and keratins, as one sequence."""
    records = read_records(RESOURCES / "contaminants.fasta").items
    return merge_isoleucine("X".join(record.residues for record in records))


def without_contaminants(sample: Sample) -> Sample:
    return unexplained(sample, [_contaminants()])


def draft_chains(
    sample: Sample, homologs: Sequence[Record], antibodies: int, progress: Progress
) -> Drafts:
    """The chains of up to so many antibodies or, given homologs of other proteins, those proteins.

    Where neither is found, or only a trace of an antibody, there are contigs.
    """
    sample = without_contaminants(sample)
    of_antibodies = {record: None for record in homologs if is_antibody(record)}
    others = [record for record in homologs if record not in of_antibodies]
    given = given_genes(sample, [*of_antibodies])
    chains = [
        ChainDraft(ChainKind.PROTEIN, f"near {nearest.name}", (draft,))
        for nearest, draft in homologous_chains(sample, others, progress)
    ]
    chains.sort(key=lambda chain: -sample.word_support(chain.sequence).sum())
    chains[1:] = [chain for chain in chains[1:] if len(chain.sequence) >= _SHORTEST_FURTHER_CHAIN]
    found, further = Antibodies([], [])
    if not chains or of_antibodies:
        found, further = antibody_chains(sample, antibodies, progress, given)
    chains = found + chains if found else with_fc(chains, sample, given, progress)
    progress.report(0, 0, "Following the reads past the ends")
    chains = [_with_ends(each, _sequences(chains, further), sample, progress) for each in chains]
    if all(chain.kind is not ChainKind.PROTEIN for chain in chains):
        chains += _deeper_contigs(sample, chains, progress)
    return Drafts(chains, sample, further)


def _deeper_contigs(
    sample: Sample, chains: Sequence[ChainDraft], progress: Progress
) -> list[ChainDraft]:
    """The contigs of other reads, if there are no chains or those are a mere trace beside them.

    Beside a lone Fc, they are those that may be of its fusion partner.
    """
    sequences = [chain.sequence for chain in chains]
    is_fc = any(chain.kind is ChainKind.FC for chain in chains)
    # A chain that is mostly unread has a depth of nothing, which any contig would pass.
    depth = max((max(sample.depth(sequence), 1) for sequence in sequences), default=0)
    least = (PART_SHARE if is_fc else _OVER_TRACE) * depth
    others = unexplained(sample, sequences)
    if chains and np.count_nonzero(others.words[1] >= least) < _SHORTEST_FURTHER_CHAIN:
        return []
    return [
        contig
        for contig in longest_contigs(others, _contaminants(), progress, sequences)
        if others.depth(contig.sequence) >= least
    ]


def _with_ends(
    chain: ChainDraft, sequences: Sequence[str], sample: Sample, progress: Progress
) -> ChainDraft:
    """The chain with whatever the reads hold before and after it."""
    sequence = chain.sequence
    reads = own_reads(sample, sequence, sequences)
    head = further_end(reads, sequence, True, progress)
    tail = further_end(reads, head + sequence, False, progress)
    before = [free_draft(reads, head, after=sequence)] if head else []
    after = [free_draft(reads, tail, before=sequence)] if tail else []
    return chain._replace(pieces=(*before, *chain.pieces, *after))
