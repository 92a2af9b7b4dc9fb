"""The variable domains that a sample's reads hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gapfill_gui.antibodies.germlines import Gene
from gapfill_gui.assembly.germline_families import (
    NONE_GIVEN,
    GivenGenes,
    joining_family,
    variable_family,
    variable_genes,
)
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.relatives import is_significant, starting_weights
from gapfill_gui.assembly.search import Draft, Setting, search
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.alphabet import seen_codes

HEAVY, LIGHT = ("heavy",), ("kappa", "lambda")

# A first draft is made without the reads of which another chain has this share of the residues.
_EXPLAINED_SHARE = 0.7  # by hand
# The reads must bear out this share of a domain.
_LEAST_SUPPORT = 0.35  # by hand
# A domain that is read less deeply than this share of the deepest is a trace of another sample.
TRACE_SHARE = 0.03  # by hand


@dataclass(frozen=True, eq=False)
class VariableDomain:
    """A draft of a variable domain, its chain type, and the V gene that it is nearest to.

    `given` are the genes that it may follow beside the shipped ones.
    """

    chain: str
    draft: Draft
    gene: Gene
    given: GivenGenes = NONE_GIVEN

    @property
    def sequence(self) -> str:
        return self.draft.sequence


def unexplained(sample: Sample, sequences: Sequence[str]) -> Sample:
    """The reads that none of the sequences accounts for."""
    return sample.without(_best_matches(sample, sequences) >= _EXPLAINED_SHARE * sample.lengths)


def own_reads(sample: Sample, sequence: str, others: Sequence[str]) -> Sample:
    """The reads that no other sequence accounts for better than this one does."""
    return sample.without(_best_matches(sample, others) > sample.matches(sequence))


def _best_matches(sample: Sample, sequences: Sequence[str]) -> Doubles:
    return np.max([np.zeros(len(sample.starts)), *map(sample.matches, sequences)], axis=0)


def likeliest_type(
    sample: Sample, chains: Sequence[str], given: GivenGenes = NONE_GIVEN
) -> tuple[str, Doubles] | None:
    """The chain type whose V genes the reads speak for most, and each gene's evidence."""
    evidence = {chain: sample.evidence(variable_family(chain, given).sequences) for chain in chains}
    chain = max(chains, key=lambda chain: evidence[chain].max())
    if not is_significant(sample, variable_family(chain, given).sequences, evidence[chain].max()):
        return None
    return chain, evidence[chain]


def first_draft(
    sample: Sample,
    chains: Sequence[str],
    progress: Progress,
    given: GivenGenes = NONE_GIVEN,
    least_depth: float = 0,
) -> VariableDomain | None:
    """The domain of these types that the reads speak for most, if its gene is read so deeply."""
    if not (found := likeliest_type(sample, chains, given)):
        return None
    chain, evidence = found
    if sample.depth(variable_family(chain, given).sequences[evidence.argmax()]) < least_depth:
        return None
    joining = joining_family(chain, given)
    template = variable_family(chain, given).template(starting_weights(evidence))
    template += joining.template(np.full(len(joining.rows), 1 / len(joining.rows)))
    draft = search(Setting(template, sample), progress)
    return VariableDomain(chain, draft, variable_genes(chain, given)[evidence.argmax()], given)


def is_borne_out(domain: VariableDomain, sample: Sample, deepest: float, constant: str) -> bool:
    """Whether enough of it is read or, failing that, of a `constant` region that no other has."""
    least = TRACE_SHARE * deepest
    if sample.depth(domain.sequence) >= least and domain.draft.support.mean() >= _LEAST_SUPPORT:
        return True
    return bool(constant) and sample.depth(constant) > least


def redrafted(
    domain: VariableDomain, sample: Sample, after: str, progress: Progress
) -> VariableDomain:
    """The domain searched again, along the genes that its draft is nearest to."""
    draft, variable = domain.draft, variable_family(domain.chain, domain.given)
    columns, codes = draft.aligned.columns, seen_codes(draft.sequence)
    variable, v_weights = variable.fitted_to(columns, codes, draft.support)
    columns = columns - variable.rows.shape[1]
    joining, j_weights = joining_family(domain.chain, domain.given).fitted_to(
        columns, codes, draft.support
    )
    template = variable.template(v_weights) + joining.template(j_weights)
    draft = search(Setting(template, sample, after=after), progress, draft)
    return replace(
        domain, draft=draft, gene=variable_genes(domain.chain, domain.given)[v_weights.argmax()]
    )
