"""Germline genes as families: V genes with a free CDR3, J genes, and constant regions."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from gapfill_gui.antibodies.germlines import Gene, Segment, genes
from gapfill_gui.antibodies.numbering import CDRS
from gapfill_gui.assembly.family import Family
from gapfill_gui.common.model_files import StoredModel, load_model, shipped_path
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.residues import UNKNOWN, Codes, encode

MODEL_KIND = "variable_domains"

# A V family's columns are the IMGT positions before CDR3, and then CDR3 from its start.
BEFORE_CDR3 = CDRS["CDR3"][0] - 1
LONGEST_CDR3 = 36  # by hand, refit
# A J family's columns are the last residues of CDR3, this many, and then the framework.
CDR3_FROM_J = {"heavy": 4, "kappa": 2, "lambda": 2}  # by hand, refit

# The chance of an insertion, and that of a deletion, after a residue.
_FRAMEWORK_INDELS = 2e-4  # by hand
_LOOP_INDELS = 3e-3  # by hand
_USAGE_POWER = 0.7  # by hand
# A homolog's gene counts as one that is used this often: the user chose it.
_GIVEN_USAGE = 30  # by hand


class GivenGenes(NamedTuple):
    """Genes taken from the user's homologs, each with its segment."""

    genes: tuple[tuple[Segment, Gene], ...] = ()

    def beside_shipped(self, segment: Segment, chain: str | None = None) -> tuple[Gene, ...]:
        """The shipped genes of a segment and chain type, and then these."""
        own = (g for s, g in self.genes if s == segment and chain in (None, g.chain))
        return (*genes(segment, chain), *own)


NONE_GIVEN = GivenGenes()


@cache
def _fitted() -> StoredModel:
    return load_model(shipped_path(MODEL_KIND), MODEL_KIND)


@lru_cache
def variable_genes(chain: str, given: GivenGenes = NONE_GIVEN) -> tuple[Gene, ...]:
    """The V genes of a chain type, and for heavy chains the consensus sequences of nanobodies."""
    nanobodies = _fitted().details["nanobodies"] if chain == "heavy" else {}
    consensus = (Gene(name, "camelid", residues) for name, residues in nanobodies.items())
    return (*given.beside_shipped("variable", chain), *consensus)


def variable_rows(members: tuple[Gene, ...], chain: str) -> Codes:
    width = BEFORE_CDR3 + LONGEST_CDR3 - CDR3_FROM_J[chain]
    return np.array([encode(gene.residues.ljust(width, ".")) for gene in members])


def joining_rows(chain: str, given: GivenGenes = NONE_GIVEN) -> Codes:
    kept, members = CDR3_FROM_J[chain], given.beside_shipped("joining", chain)
    padded = (("." * kept + g.residues)[g.framework_start :] for g in members)
    return np.array([encode(residues) for residues in padded])


def _log_usage(members: tuple[Gene, ...], given: GivenGenes) -> Doubles:
    """Therapeutic antibodies favour a few genes more than others do, so counts are damped."""
    usage = _fitted().details["usage"] | {gene.name: _GIVEN_USAGE for _, gene in given.genes}
    return _USAGE_POWER * np.log1p([usage.get(gene.name, 0) for gene in members])


@lru_cache
def variable_family(chain: str, given: GivenGenes = NONE_GIVEN) -> Family:
    members, fitted = variable_genes(chain, given), _fitted().arrays
    rows = variable_rows(members, chain)
    columns = np.arange(rows.shape[1])
    indels = np.full(len(columns), _FRAMEWORK_INDELS)
    for name in ("CDR1", "CDR2"):
        indels[CDRS[name][0] - 1 : CDRS[name][1]] = _LOOP_INDELS
    return Family(
        tuple(gene.name for gene in members),
        rows,
        (rows != UNKNOWN) | (columns >= BEFORE_CDR3),
        fitted[f"{chain}.variable.rates"],
        fitted[f"{chain}.variable.usual"],
        indels,
        fitted[f"{chain}.variable.exits"],
        _log_usage(members, given),
    )


@lru_cache
def joining_family(chain: str, given: GivenGenes = NONE_GIVEN) -> Family:
    members = given.beside_shipped("joining", chain)
    rows, fitted = joining_rows(chain, given), _fitted().arrays
    return Family(
        tuple(gene.name for gene in members),
        rows,
        np.ones(rows.shape, bool),
        fitted[f"{chain}.joining.rates"],
        fitted[f"{chain}.joining.usual"],
        np.full(rows.shape[1], _FRAMEWORK_INDELS),
        np.zeros(rows.shape[1]),
        _log_usage(members, given),
    )
