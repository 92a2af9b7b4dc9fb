"""The learned mosaic model: a fill copies from homologs, and may switch between them.

As in Li and Stephens' model, each residue of a fill changes which homologs are believed for the
next. Here several sets of weights ("heads") are kept at once, and small networks set their
priors, their updates and the chance that a copy is wrong. The same code runs on numpy arrays and,
for fitting, on torch tensors with a leading batch axis.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.filling.mosaic.features import GapInputs, LengthInputs
from gapfill_gui.homologs.segments import SYMBOLS
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import UNKNOWN

Array = Any
WEIGHTS_FILE = RESOURCES / "models" / "filler.npz"


class Template(NamedTuple):
    """What is known of each place of a gap before any residue is chosen."""

    residues: Array  # [place, symbol, witness]
    values: Array  # [place, witness, symbol + quality]
    logits: Array  # [place, head, witness]
    totals: Array  # [place, head]
    context: Array  # [place, hidden]
    votes: Array  # [place, voter, residue]
    profile: Array  # [place, residue]

    def at(self, place: int) -> "Template":
        return Template(*(part[place] for part in self))


def _length_kernels() -> Array:
    """[kernel x a homolog's length, the gap's length]: equal, near, or unrelated."""
    length = np.arange(LONGEST_FILL + 1)
    apart = np.abs(length[:, None] - length)
    unrelated = np.exp(-(np.log((length + 0.1) / 7) ** 2) / 1.6) / (length + 0.1)
    kernels = np.stack([apart == 0, 0.3**apart, 0.6**apart, 0.85**apart, unrelated + 0 * apart])
    kernels[..., 0] = 0
    kernels /= kernels.sum(axis=2, keepdims=True).clip(1e-9)
    return np.where(kernels > 1e-12, kernels, 0).reshape(-1, len(length)).astype(np.float32)


class MosaicNetwork:
    def __init__(self, weights: Mapping[str, Array], xp: Any = np) -> None:
        self.weights, self.xp = weights, xp
        self._kernels = xp.asarray(_length_kernels())
        self._symbols = xp.eye(SYMBOLS, dtype=xp.float32)
        self._lengths = xp.eye(LONGEST_FILL + 1, dtype=xp.float32)

    def linear(self, name: str, inputs: Array) -> Array:
        return inputs @ self.weights[name] + self.weights[f"{name}_bias"]

    def activate(self, inputs: Array) -> Array:
        return inputs.clip(min=0)

    def peak(self, logits: Array) -> Array:
        return logits.max(axis=-1, keepdims=True)

    def _softmax(self, logits: Array) -> Array:
        odds = self.xp.exp(logits - self.peak(logits))
        return odds / odds.sum(axis=-1, keepdims=True)

    def _join(self, *parts: Array) -> Array:
        return self.xp.concatenate(parts, axis=-1)

    def witnesses(self, gap: GapInputs) -> Array:
        """[witness, hidden]: what is made of each homolog, whatever the gap's length."""
        summary = self.linear("witness_summary", gap.summary)[..., None, :]
        hidden = (self.linear("witness_in", gap.witnesses) + summary).clip(min=0)
        return self.linear("witness_hidden", hidden).clip(min=0)

    def length_probabilities(self, gap: GapInputs, witnesses: Array, padding: Array = 0) -> Array:
        """Over the lengths 0 to `LONGEST_FILL`."""
        outputs = self.linear("length", witnesses)
        trust = self._softmax(outputs[..., 0] + padding)[..., None] * self._softmax(
            outputs[..., 1:]
        )
        votes = trust.swapaxes(-1, -2) @ self._lengths[gap.lengths]
        return _flatten(votes) @ self._kernels + 1e-9

    def template(
        self, gap: GapInputs, witnesses: Array, inputs: LengthInputs, padding: Array = 0
    ) -> Template:
        xp, weights = self.xp, self.weights
        keys = (self.linear("key", witnesses) + weights["surplus"][inputs.surplus]).clip(min=0)
        places = self.linear("place_summary", gap.summary)[..., None, :]
        places = (places + self.linear("place_in", inputs.places)).clip(min=0)
        queries = self.linear("query", places)
        queries = queries.reshape(*queries.shape[:-2], -1, keys.shape[-1])
        logits = queries @ keys.swapaxes(-1, -2) + padding
        logits = logits.reshape(*places.shape[:-1], -1, logits.shape[-1])
        reliability = self._symbols[:, : len(weights["reliability"])][inputs.reliability]
        logits = logits + (reliability @ weights["reliability"]).swapaxes(-1, -2)

        residues = self._symbols[inputs.residues]
        quality = xp.tanh(self.linear("quality", keys))[..., None, :, :]
        quality = xp.broadcast_to(quality, (*residues.shape[:-1], quality.shape[-1]))
        values = self._join(residues, quality)
        copies, totals, seen = self._attend(logits[..., None, :, :], values)
        votes = _flatten(xp.sqrt(inputs.votes + 1e-4))
        following = _flatten(self._symbols[inputs.following])
        known = self._join(seen[..., 0, :], xp.arcsinh(totals[..., 0, :]), votes, following, places)
        hidden = self.activate(self.linear("context_in", known))
        hidden = hidden + self.activate(self.linear("neighbours", self._with_neighbours(hidden)))
        profile = self._mix("profile", hidden[..., None, :], copies, inputs.votes)[..., 0, :]
        context = self.linear("context", hidden)
        return Template(
            residues.swapaxes(-1, -2),
            values,
            logits,
            totals[..., 0, :],
            context,
            inputs.votes,
            profile,
        )

    def _with_neighbours(self, hidden: Array) -> Array:
        """Each place beside a digest of the one before, the one after and the whole gap."""
        xp, digest = self.xp, self.linear("digest", hidden)
        edge = xp.zeros_like(digest[..., :1, :])
        padded = xp.concatenate([edge, digest, edge], axis=-2)
        whole = xp.broadcast_to(digest.mean(axis=-2, keepdims=True), digest.shape)
        return self._join(hidden, padded[..., :-2, :], padded[..., 2:, :], whole)

    def _attend(self, logits: Array, values: Array) -> tuple[Array, Array, Array]:
        """For each beam and head: the residues copied, the log total weight, and all as inputs."""
        xp, peak = self.xp, self.peak(logits)
        odds = xp.exp((logits - peak).clip(min=-30))
        sums = odds.reshape(*odds.shape[:-3], -1, odds.shape[-1]) @ values
        sums = sums.reshape(*odds.shape[:-1], -1)
        total = sums[..., :SYMBOLS].sum(axis=-1, keepdims=True)
        means = sums / total
        copies = means[..., :UNKNOWN]
        purity = (copies * copies).sum(axis=-1, keepdims=True)
        seen = self._join(xp.sqrt(copies + 1e-4), means[..., UNKNOWN:], purity, xp.log(total) / 2)
        return copies, (xp.log(total) + peak)[..., 0], _flatten(seen)

    def _mix(self, name: str, hidden: Array, copies: Array, votes: Array) -> Array:
        """Copy from a head or a voter, or else mutate: [beam, residue] probabilities."""
        xp = self.xp
        votes = xp.broadcast_to(votes[..., None, :, :], (*copies.shape[:-2], *votes.shape[-2:]))
        sources = xp.concatenate([copies, votes], axis=-2)
        gates = self._softmax(self.linear(f"{name}_gate", hidden))[..., None, 1:]
        copied = 0.9995 * (gates @ sources)[..., 0, :]
        exchanged = sources @ self._softmax(self.weights["exchange"])
        likely = xp.log(xp.concatenate([sources + 0.01, exchanged + 0.001], axis=-2))
        lean = self.linear(f"{name}_lean", hidden)[..., None, :] @ likely
        mutated = self._softmax(self.linear(f"{name}_mutation", hidden) + 0.2 * lean[..., 0, :])
        return copied + (1 - copied.sum(axis=-1, keepdims=True)) * mutated + 1e-8

    def predict(self, place: Template, belief: Array, recent: Array) -> Array:
        """The next residue's probabilities, [beam, residue].

        `belief` is [beam, head, witness] and `recent` each beam's last few residues.
        """
        xp = self.xp
        copies, totals, seen = self._attend(place.logits[..., None, :, :] + belief, place.values)
        gained = xp.arcsinh(totals - place.totals[..., None, :])
        hidden = self.linear("step_in", self._join(seen, gained, _flatten(self._symbols[recent])))
        hidden = self.activate(hidden + place.context[..., None, :])
        hidden = hidden + self.activate(self.linear("step_hidden", hidden))
        return self._mix("step", hidden, copies, place.votes)

    def lesson(self, place: Template, chosen: Array) -> Array:
        """How each beam's `chosen` residue moves its belief. A rare match says the most."""
        xp, weights = self.xp, self.weights
        onehot = self._symbols[chosen]
        surprise = -xp.log(onehot[..., :UNKNOWN] @ place.profile[..., None] + 0.01)
        scores = (onehot @ weights["substitution"]).reshape(*chosen.shape, -1, SYMBOLS)
        scores = (
            scores
            + (weights["match"] + weights["rare_match"] * surprise)[..., None]
            * onehot[..., None, :]
        )
        moves = scores.reshape(*chosen.shape[:-1], -1, SYMBOLS) @ place.residues
        return moves.reshape(*scores.shape[:-1], -1)

    def fade(self, belief: Array) -> Array:
        return belief * (1 / (1 + self.xp.exp(-self.weights["memory"])))[:, None]


def _flatten(array: Array) -> Array:
    return array.reshape(*array.shape[:-2], -1)


@cache
def shipped_network() -> MosaicNetwork:
    with np.load(WEIGHTS_FILE) as stored:
        return MosaicNetwork({name: stored[name].astype(np.float32) for name in stored.files})
