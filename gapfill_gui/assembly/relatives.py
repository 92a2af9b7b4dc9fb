"""Chains that follow a homolog: any protein's, or an antibody's constant region."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.family import Family
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.search import Draft, Setting, search
from gapfill_gui.common.errors import LimitError
from gapfill_gui.common.probabilities import Doubles, softmax
from gapfill_gui.common.progress import Progress
from gapfill_gui.homologs.alignment import align
from gapfill_gui.sequences.alphabet import FREQUENCIES, seen_codes
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, encode
from gapfill_gui.sequences.types import Record

# A limit of the product: docs/using/limits.md.
MAX_TEMPLATE_RESIDUES = 3000

_MOST_RELATIVES = 60  # by hand
# Before any draft, a member that has a tenth less evidence than the best is this many nats behind.
_NATS_A_TENTH = 3.0  # by hand
# A homolog's chance of another residue, and of an indel, before the reads show how near it is.
_HOMOLOG_RATE = 0.15  # by hand
_HOMOLOG_INDELS = 1e-3  # by hand
# What the rate and the residues of a column start with, in members.
_PRIOR_MEMBERS = 2.0  # by hand
# A template needs this much evidence, and so many times that of any template written backward.
_LEAST_EVIDENCE = 10.0  # by hand
_OVER_DECOYS = 3.0  # by hand
# A search is repeated if the template would change in this share of its columns, or its rate of
# change would grow so many times.
_NOTABLE_SHIFT = 0.02  # by hand
_NOTABLE_RATE = 2.0  # by hand
_MOST_REFITS = 2  # by hand
# The indels that a chain so far from its family has, for each changed residue.
_INDELS_A_CHANGE = 0.02  # by hand
# A word is read if it has this much support.
_READ_WORD = 0.5  # by hand
# A template is cut to the first and last place where so many words in a row are read.
_READ_RUN = 2  # by hand


def starting_weights(evidence: Doubles) -> Doubles:
    return softmax(10 * _NATS_A_TENTH * evidence / max(evidence.max(), 1e-9))


def is_significant(sample: Sample, sequences: Sequence[str], evidence: float) -> bool:
    """Whether so much evidence for one of the sequences is beyond chance."""
    decoys = sample.evidence([sequence[::-1] for sequence in sequences])
    return evidence > max(_LEAST_EVIDENCE, _OVER_DECOYS * decoys.max())


def family_around(centre: Record, others: Sequence[Record], rate: float, indels: float) -> Family:
    """A family in the columns of one member. Columns that vary among them change more often."""
    codes = encode(centre.residues)
    alignment = align(codes, [each for each in others if each != centre])
    rows = np.vstack([codes, np.where(alignment.inside, alignment.columns(), UNKNOWN)])
    present = np.vstack([np.ones(len(codes), bool), ~alignment.deleted])
    names = (centre.name, *(record.name for record in alignment.records))
    family = Family.uniform(names, rows.astype(np.uint8), present, rate, indels)
    counts = np.array([np.bincount(column, minlength=SYMBOLS) for column in rows.T])[:, :UNKNOWN]
    variety = (counts > 0).sum(axis=1).clip(1) - 1 + 1 / _PRIOR_MEMBERS
    usual = np.sqrt(counts) + _PRIOR_MEMBERS * FREQUENCIES
    rates = (rate * variety / variety.mean()).clip(max=0.5)
    return replace(family, rates=rates, usual=usual / usual.sum(axis=1, keepdims=True))


def read_words(sample: Sample, sequence: str) -> NDArray[np.bool_]:
    """By the place where it starts: whether reads hold the word."""
    return sample.word_support(sequence) >= _READ_WORD


def read_span(sample: Sample, sequence: str) -> tuple[int, int]:
    """From the first to after the last residue that reads hold; empty if they hold none."""
    read = read_words(sample, sequence)
    runs = np.flatnonzero(np.convolve(read, np.ones(_READ_RUN), "valid") == _READ_RUN)
    return (int(runs[0]), int(runs[-1]) + _READ_RUN - 1 + WORD) if len(runs) else (0, 0)


def follow(family: Family, weights: Doubles, sample: Sample, progress: Progress) -> Draft:
    """The chain along a family, whose members start with these weights.

    It is searched again while it proves to be nearer to other members, or further from them all.
    """
    draft = search(Setting(family.template(weights), sample), progress)
    for _ in range(_MOST_REFITS):
        aligned = draft.aligned.columns, seen_codes(draft.sequence), draft.support
        fitted, new_weights = family.fitted_to(*aligned)
        differences = (family.rows != family.rows[weights.argmax()]).mean(axis=1)
        if fitted.rates.mean() >= _NOTABLE_RATE * family.rates.mean():
            # The usual rate does not apply, as for another species, and must not hold this down.
            fitted, new_weights = fitted.fitted_to(*aligned)
            indels = fitted.indels.clip(_INDELS_A_CHANGE * fitted.rates.mean())
            fitted = replace(fitted, indels=indels)
        elif abs((new_weights - weights) @ differences) < _NOTABLE_SHIFT:
            break
        family, weights = fitted, new_weights
        draft = search(Setting(family.template(weights), sample), progress, draft)
    return draft


def homologous_chains(
    sample: Sample, homologs: Sequence[Record], progress: Progress
) -> Iterator[tuple[Record, Draft]]:
    """A chain for each protein among the homologs that the reads hold, with its nearest homolog."""
    remaining, homologs = sample, list(homologs)
    while homologs:
        evidence = remaining.evidence([record.residues for record in homologs])
        ranked = [homologs[row] for row in np.argsort(-evidence, kind="stable")]
        nearest, near = ranked[0], ranked[:_MOST_RELATIVES]
        start, stop = read_span(remaining, nearest.residues)
        if not stop or not is_significant(remaining, [r.residues for r in near], evidence.max()):
            return
        if stop - start > MAX_TEMPLATE_RESIDUES:
            raise LimitError(f"The template {nearest.name}", MAX_TEMPLATE_RESIDUES, "residues")
        progress.report(0, 0, f"Following {nearest.name}")
        family = family_around(nearest, near, _HOMOLOG_RATE, _HOMOLOG_INDELS)
        # Another member may be the nearer one at an end.
        spans = [read_span(remaining, row) for row in family.aligned_sequences]
        start, stop = min(a for a, b in spans if b), max(b for _, b in spans)
        family = family.between(start, stop)
        weights = starting_weights(remaining.evidence(family.sequences))
        draft = follow(family, weights, remaining, progress)
        yield nearest, draft
        remaining = remaining.without(remaining.matches(draft.sequence) > 0)
        homologs = [record for record in homologs if record != nearest]
