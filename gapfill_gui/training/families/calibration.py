"""Fitting the odds of a match, on domains that the encoder and the profiles have not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from gapfill_gui.cath.families.alignment import Vectors
from gapfill_gui.cath.families.matches import (
    FEATURES,
    NAMED_FROM,
    Candidates,
    candidates,
    chances,
    log_odds,
)
from gapfill_gui.cath.families.profiles import Profiles
from gapfill_gui.cath.names import Depth, level
from gapfill_gui.common.layers import Dense, Weights
from gapfill_gui.training.descent import OneCycle

# Set by hand: how often a user's domain is of each kind. The profiles lack a quarter of CATH's
# superfamilies, though mostly small ones. "bereft" are remote domains searched without their own
# superfamily, which stand for new superfamilies beside large, well-known ones.
SHARES = {"close": 0.25, "remote": 0.5, "novel": 0.2, "bereft": 0.05}
# Set by hand.
_HIDDEN, _PENALTY, _STEPS, _RATE = 24, 1e-3, 300, 0.02
_IMPOSSIBLE = -1e4


class Search(NamedTuple):
    """A held-out domain's kind, its true superfamily, and what it hit."""

    kind: str
    truth: str
    found: Candidates


def searches(
    profiles: Profiles, kind: str, truth: str, vectors: Vectors, summary: Vectors
) -> list[Search]:
    cosines = {kind: profiles.cosines(summary)}
    if kind == "remote":
        own = profiles.superfamily == profiles.codes[Depth.SUPERFAMILY].index(truth)
        cosines["bereft"] = np.where(own, -1, cosines[kind])
    return [
        Search(name, truth, candidates(profiles, profiles.search(vectors, nearness), vectors))
        for name, nearness in cosines.items()
    ]


def _right_answers(search: Search) -> Tensor:
    """[candidate, 2], as `log_odds`: which outcomes are true. With none, all hits are wrong."""
    own = np.array(search.found.superfamilies) == search.truth
    kin = np.array(search.found.topologies) == level(search.truth, Depth.TOPOLOGY)
    return torch.from_numpy(np.stack([own, kin & ~own.any()], axis=1))


def fit_odds(held_out: Sequence[Search]) -> dict[str, NDArray]:
    torch.manual_seed(0)
    rows = [torch.from_numpy(search.found.features) for search in held_out]
    features = pad_sequence(rows, batch_first=True)
    padding = torch.arange(features.shape[1]) >= torch.tensor([len(each) for each in rows])[:, None]
    right = pad_sequence(list(map(_right_answers, held_out)), batch_first=True).flatten(1)
    right = torch.cat([right, ~right.any(dim=1, keepdim=True)], dim=1)
    kinds = [search.kind for search in held_out]
    counts = {kind: kinds.count(kind) for kind in SHARES}
    shares = torch.tensor([SHARES[kind] / counts[kind] for kind in kinds])

    fitted: dict[str, Tensor] = {}
    for name, shape in {"hidden": (len(FEATURES), _HIDDEN), "odds": (_HIDDEN, 2)}.items():
        layer = Dense(torch.randn(shape) / shape[0] ** 0.5, torch.zeros(shape[1]))
        fitted |= {key: array.requires_grad_() for key, array in layer.as_weights(name).items()}
    every = torch.cat(rows)
    weights = fitted | {"centre": every.mean(dim=0), "scale": 1 / (every.std(dim=0) + 1e-3)}

    def loss(_: int) -> Tensor:
        odds = log_odds(weights, features).masked_fill(padding[..., None], _IMPOSSIBLE)
        outcomes = functional.pad(odds.flatten(1), (0, 1)).log_softmax(dim=1)
        errors = -outcomes.masked_fill(~right, _IMPOSSIBLE).logsumexp(dim=1)
        return errors @ shares + _PENALTY * sum(
            fitted[n].square().sum() for n in ("hidden", "odds")
        )

    OneCycle(fitted.values(), _STEPS, _RATE, decay=0).minimise(loss, range(_STEPS))
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def report(weights: Weights, held_out: Sequence[Search]) -> None:
    """The shares of each kind that are named rightly and wrongly, at each level."""
    for kind in SHARES:
        own = [search for search in held_out if search.kind == kind]
        found = [chances(weights, search.found) for search in own]
        for depth, answers in (
            (Depth.TOPOLOGY, [each.topologies for each in found]),
            (Depth.SUPERFAMILY, [each.superfamilies for each in found]),
        ):
            named = np.mean([max(each.values()) >= NAMED_FROM for each in answers])
            truths = (level(search.truth, depth) for search in own)
            right = np.mean(
                [a.get(t, 0) >= NAMED_FROM for a, t in zip(answers, truths, strict=True)]
            )
            print(f"{kind} {depth.name.lower()}: {right:.3f} right, {named - right:.3f} wrong")
