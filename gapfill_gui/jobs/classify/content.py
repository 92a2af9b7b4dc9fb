"""Which domains a protein has."""

from collections.abc import Sequence
from itertools import permutations

from gapfill_gui.jobs.classify.chains import ChainResult
from gapfill_gui.jobs.classify.rows import Status


def domain_codes(chain: ChainResult) -> list[set[str]]:
    """For each domain that is not in doubt, its CATH code at each level that is sure."""
    answered = (row for row in chain.rows if row.status is Status.OK)
    return [{code for code, _ in row.levels.values()} for row in answered]


def has_domains(chain: ChainResult, codes: Sequence[str]) -> bool:
    """Whether each code is met by a domain of its own: one given twice asks for two copies."""
    domains = [each for each in domain_codes(chain) if not each.isdisjoint(codes)]
    return any(
        all(code in domain for code, domain in zip(codes, chosen, strict=True))
        for chosen in permutations(domains, len(codes))
    )
