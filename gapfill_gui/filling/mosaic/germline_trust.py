"""How far germlines can be trusted for a chain that is unlike them, such as a rabbit's.

The network was fitted on human and mouse antibodies. It takes 96 templates that agree for proof,
though another species' genes may differ from them all.
"""

from typing import NamedTuple

import numpy as np

from gapfill_gui.antibodies.matching import gaps_within, match_germlines
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.sequences.types import Scaffold

# The chance that germlines bear on a gap, at these identities to the nearest gene. Set after the
# stated and the true share of right fills in chains that were given only another species' genes.
_IDENTITIES = (0.5, 0.74, 0.82)  # by hand
_TRUSTS = (0.75, 0.89, 1.0)  # by hand
# The user is told of a trust below this.
_NOTED_BELOW = 0.95  # by hand


class GermlineTrust(NamedTuple):
    """The share of a gap's probability that its listed fills may have, and why it is not all."""

    share: float = 1.0
    note: str = ""


def germline_identities(scaffold: Scaffold) -> list[float]:
    """For each gap, the identity of its domain, or of the constant region, to the nearest gene."""
    match = match_germlines(scaffold)
    variable = [float(domain.variable.identities[0]) for domain in match.domains]
    elsewhere = min([region.identity for region in match.constants] or variable, default=1.0)
    identities = [elsewhere] * len(scaffold.gaps)
    for domain, identity in zip(match.domains, variable, strict=True):
        for index in gaps_within(match.layout, domain.placement.start, domain.placement.stop):
            identities[index] = identity
    return identities


def germline_trust(view: GapView, identity: float) -> GermlineTrust:
    """At one gap. The doubt is in proportion to the germlines' weight among the homologs there."""
    if not len(view.weights):
        return GermlineTrust()
    weight = view.weights @ view.homologs.overall["is_germline"] / view.weights.sum()
    share = float(1 - weight * (1 - np.interp(identity, _IDENTITIES, _TRUSTS)))
    note = (
        f"The nearest human or mouse gene is only {identity:.0%} identical, so germlines count for "
        "less. Reads, or homologs of the chain's own species, can make a fill sure."
    )
    return GermlineTrust(share, note if share < _NOTED_BELOW else "")
