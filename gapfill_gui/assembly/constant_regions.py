"""Which constant region follows a variable domain, and how much of it."""

from typing import NamedTuple

import numpy as np

from gapfill_gui.antibodies.germlines import Gene, genes
from gapfill_gui.assembly.domains import LIGHT, TRACE_SHARE, VariableDomain
from gapfill_gui.assembly.germline_families import GivenGenes
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.relatives import (
    family_around,
    follow,
    is_significant,
    read_span,
    read_words,
)
from gapfill_gui.assembly.search import Draft
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.types import Record

# Of a heavy constant gene: the residues of CH1, and where the Fc is sure to have begun.
_CH1 = 98  # published (IMGT), of IgG
_FC_FROM = 125  # by hand
# A part with less than this share of the other's evidence for each word is not there.
_ABSENT_SHARE = 0.15  # by hand
# What an unread word of the hinge counts against a Fab that ends after it. A read one counts 1.
_UNREAD_COST = 0.5  # by hand
# A gene's score is its evidence for each word, as a share of the best gene's. Reads across the
# joint to the variable domain add at most the first, and the V gene's species adds the second.
_JOINT_BONUS = 0.6  # by hand
_SPECIES_BONUS = 0.2  # by hand
# Species may be mixed, so a gene of the V gene's wins if it has this share of the domain's depth.
_KIN_SHARE = 0.15  # by hand
# Another species shares few words with a gene, so its depth is that of the best-read ones.
_CONSERVED_QUANTILE = 0.93  # by hand
# The chance of another residue than the gene's, and of an indel.
_RATE = 0.003  # by hand
_INDELS = 1e-5  # by hand


class ConstantRegion(NamedTuple):
    """The residues of a constant gene from `start` to before `stop`."""

    gene: Gene
    start: int
    stop: int

    @property
    def sequence(self) -> str:
        return self.gene.residues[self.start : self.stop]

    @property
    def has_gene_end(self) -> bool:
        return self.stop == len(self.gene.residues)

    @property
    def words(self) -> str:
        """How a chain's description names it."""
        part = " Fc" if self.start else "" if self.has_gene_end else " CH1"
        return f"{self.gene.species} {self.gene.name}{part}"


def constant_region(domain: VariableDomain, sample: Sample) -> ConstantRegion | None:
    """The region that the reads hold after the domain, if they hold any."""
    candidates = domain.given.beside_shipped("constant", domain.chain)
    sequences = [gene.residues for gene in candidates]
    evidence = sample.evidence(sequences)
    if not is_significant(sample, sequences, evidence.max()):
        return None
    a_word = evidence / [len(sequence) for sequence in sequences]
    reach = WORD - 1
    joints = sample.evidence([domain.sequence[-reach:] + s[:reach] for s in sequences])
    scores = a_word / a_word.max() + _JOINT_BONUS * joints / (joints.max() + 1)
    is_kin = np.array([gene.species == domain.gene.species for gene in candidates])
    scores += _SPECIES_BONUS * is_kin
    kin = np.where(is_kin, scores, 0)
    if kin.any() and sample.depth(sequences[kin.argmax()][:_CH1]) > _KIN_SHARE * sample.depth(
        domain.sequence
    ):
        scores = kin
    region = _part_read(candidates[scores.argmax()], sample, domain.given)
    depth = np.quantile(sample.word_support(region.sequence), _CONSERVED_QUANTILE)
    return None if depth < TRACE_SHARE * sample.depth(domain.sequence) else region


def lone_fc(sample: Sample, given: GivenGenes) -> ConstantRegion | None:
    """The Fc that the reads hold without its CH1 or a light chain, as in a fusion protein."""
    candidates = given.beside_shipped("constant", "heavy")
    sequences = [gene.residues[_CH1:] or "X" for gene in candidates]
    evidence = sample.evidence(sequences)
    if not is_significant(sample, sequences, evidence.max()):
        return None
    region = _part_read(candidates[(evidence / [*map(len, sequences)]).argmax()], sample, given)
    return region if region.start else None


def _part_read(gene: Gene, sample: Sample, given: GivenGenes) -> ConstantRegion:
    """A Fab ends in the hinge, and an Fc fusion starts there."""
    residues, whole = gene.residues, ConstantRegion(gene, 0, len(gene.residues))
    if gene.chain != "heavy" or len(residues) <= _FC_FROM:
        return whole
    parts = [residues[:_CH1], residues[_FC_FROM:]]
    ch1, fc = sample.evidence(parts) / [len(part) for part in parts]
    if fc < _ABSENT_SHARE * ch1:
        return whole._replace(stop=_fab_end(residues, sample))
    # One enzyme can leave CH1 unread. A light constant region pairs with it, and so vouches for it.
    partners = [
        each.residues for chain in LIGHT for each in given.beside_shipped("constant", chain)
    ]
    light = (sample.evidence(partners) / [len(each) for each in partners]).max()
    if max(ch1, light) < _ABSENT_SHARE * fc:
        return whole._replace(start=_CH1 + read_span(sample, residues[_CH1:])[0])
    return whole


def _fab_end(residues: str, sample: Sample) -> int:
    """How far into the hinge most words are read.

    CH2 starts much as CH1 and the kappa constant region do, so a few of its words prove nothing.
    """
    is_read = read_words(sample, residues[_CH1 - WORD + 1 : _FC_FROM])
    lead = np.cumsum(np.where(is_read, 1, -_UNREAD_COST))
    return _CH1 + int(np.append(0, lead).argmax())


def constant_draft(region: ConstantRegion, sample: Sample, progress: Progress) -> Draft:
    """The region as the reads have it, with any allotype or engineered change."""
    gene = region.gene
    relatives = [Record(each.name, each.residues) for each in genes("constant", gene.chain)]
    family = family_around(Record(gene.name, gene.residues), relatives, _RATE, _INDELS)
    weights = (np.arange(len(family.rows)) == 0).astype(float)
    return follow(family.between(region.start, region.stop), weights, sample, progress)
