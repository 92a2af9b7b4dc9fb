"""The mosaic network: a fill copies from homologs, and may switch between them.

As in Li and Stephens' copying model, each residue of a fill changes which homologs are believed
for the next. Here the belief is attention over the homologs, with several heads, and dense layers
set its prior, its updates and the chance that a copy is wrong.

The same code runs on numpy arrays and, for fitting, on torch tensors with a leading batch axis.
`training/filler/fit.py` lists the weights and their shapes.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gapfill_gui.common.layers import Array, Dense, Weights
from gapfill_gui.common.model_files import load_model, shipped_path
from gapfill_gui.filling.mosaic.features import FEATURES, GapInputs, LengthInputs, Reliability
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN

MODEL_KIND = "filler"

# A homolog's length predicts the fill's through a mixture of kernels. In these, each residue of
# difference multiplies the odds by so much: the first allows no difference.
_LENGTH_DECAYS = (0.0, 0.3, 0.6, 0.85)  # by hand, refit
# One more kernel ignores the homolog. It is log-normal, with this median and variance of the log.
_MEDIAN_LENGTH = 7  # by hand, refit
_LOG_LENGTH_VARIANCE = 0.8  # by hand, refit
LENGTH_KERNELS = len(_LENGTH_DECAYS) + 1

# The most of a residue's probability that is copied: a mutation is always possible.
_MOST_COPIED = 0.9995  # by hand, refit
# How far a mutation leans towards what the sources hold, and towards their usual substitutions.
_LEAN_SCALE = 0.2  # by hand, refit
# Added to frequencies before a logarithm or a square root, which would be too steep at 0.
_LOG_FLOOR = 0.01  # by hand, refit
_EXCHANGE_FLOOR = 0.001  # by hand, refit
_ROOT_FLOOR = 1e-4  # by hand, refit
# Attention this far below the peak is as good as none, and lower would be slow (subnormal).
_LEAST_LOGIT = -30  # by hand


class EncodedGap(NamedTuple):
    """What the network knows of each place of a gap before any residue is chosen."""

    residues: Array  # [place, symbol, homolog]: one-hot
    values: Array  # [place, homolog, symbol + quality]: what attention averages
    logits: Array  # [place, head, homolog]: the prior attention
    log_totals: Array  # [place, head]: the log of its sum
    context: Array  # [place, hidden]
    input_profiles: Array  # [place, one of PROFILES, residue]
    profile: Array  # [place, residue]: probabilities, whatever the other places hold

    def at(self, place: int) -> "EncodedGap":
        return EncodedGap(*(part[place] for part in self))


class _Attended(NamedTuple):
    """What attention reads from the homologs at one place, for each fill."""

    copies: Array  # [fill, head, residue]
    log_totals: Array  # [fill, head]
    features: Array  # [fill, head x (symbol + quality + 2)]


def _length_kernels() -> Array:
    """[kernel x a homolog's length, the fill's length]: probabilities."""
    length = np.arange(LONGEST_FILL + 1)
    difference = np.abs(length[:, None] - length)
    above_zero = length + 0.1
    deviation = np.log(above_zero / _MEDIAN_LENGTH)
    log_normal = np.exp(-(deviation**2) / (2 * _LOG_LENGTH_VARIANCE)) / above_zero
    related = [decay**difference for decay in _LENGTH_DECAYS]
    kernels = np.stack([*related, np.broadcast_to(log_normal, difference.shape)])
    kernels[..., 0] = 0
    kernels /= kernels.sum(axis=2, keepdims=True).clip(1e-9)
    return np.where(kernels > 1e-12, kernels, 0).reshape(-1, len(length)).astype(np.float32)


class MosaicNetwork:
    """An autoregressive model of a fill, given the homologs around its gap.

    For a gap, call `embed_homologs` and `length_probabilities`; for each length, `encode`; and for
    each residue in turn, `predict` and then `fade` and `belief_change`.

    `xp` is the array library, numpy or torch. In a batch, `padding` is added to the attention
    logits, to hide the homologs that only fill the batch up.
    """

    def __init__(self, weights: Weights, xp: Any = np) -> None:
        self.weights, self.xp = weights, xp
        self.layers = {
            name: Dense.named(weights, name) for name in weights if f"{name}_bias" in weights
        }
        self._kernels = xp.asarray(_length_kernels())
        self._onehot = xp.eye(SYMBOLS, dtype=xp.float32)
        self._onehot_reliability = xp.eye(len(Reliability), dtype=xp.float32)
        self._onehot_length = xp.eye(LONGEST_FILL + 1, dtype=xp.float32)

    def activate(self, inputs: Array) -> Array:
        """The ReLU of the wide layers, to which fitting adds dropout."""
        return inputs.clip(min=0)

    def _peak(self, logits: Array) -> Array:
        return self.xp.amax(logits, axis=-1, keepdims=True)

    def _softmax(self, logits: Array) -> Array:
        odds = self.xp.exp(logits - self._peak(logits))
        return odds / odds.sum(axis=-1, keepdims=True)

    def _join(self, *parts: Array) -> Array:
        return self.xp.concatenate(parts, axis=-1)

    def embed_homologs(self, gap: GapInputs) -> Array:
        """[homolog, hidden]: an embedding of each homolog, whatever the fill's length."""
        summary = self.layers["homolog_summary"](gap.summary)[..., None, :]
        hidden = (self.layers["homolog_in"](gap.homologs) + summary).clip(min=0)
        return self.layers["homolog_hidden"](hidden).clip(min=0)

    def length_probabilities(self, gap: GapInputs, embedded: Array, padding: Array = 0) -> Array:
        """The probability of each length from 0 to `LONGEST_FILL`: a mixture over homologs."""
        outputs = self.layers["length"](embedded)
        homolog_logits, kernel_logits = outputs[..., 0], outputs[..., 1:]
        shares = self._softmax(homolog_logits + padding)[..., None] * self._softmax(kernel_logits)
        by_length = shares.swapaxes(-1, -2) @ self._onehot_length[gap.lengths]
        return _flatten(by_length) @ self._kernels + 1e-9

    def encode(
        self, gap: GapInputs, embedded: Array, inputs: LengthInputs, padding: Array = 0
    ) -> EncodedGap:
        """All that can be worked out for fills of one length before any residue is chosen."""
        xp, layers = self.xp, self.layers
        keys = (layers["key"](embedded) + self.weights["surplus"][inputs.surplus]).clip(min=0)
        summary = layers["place_summary"](gap.summary)[..., None, :]
        places = (summary + layers["place_in"](inputs.places)).clip(min=0)
        logits = self._prior_attention(places, keys, inputs.reliability, padding)

        residues = self._onehot[inputs.residues]
        quality = xp.tanh(layers["quality"](keys))[..., None, :, :]
        quality = xp.broadcast_to(quality, (*residues.shape[:-1], quality.shape[-1]))
        values = self._join(residues, quality)
        # As if for a single fill, which has no belief yet.
        attended = self._attend(logits[..., None, :, :], values)
        log_totals = attended.log_totals[..., 0, :]
        known = self._join(
            attended.features[..., 0, :],
            xp.arcsinh(log_totals),
            _flatten(xp.sqrt(inputs.profiles + _ROOT_FLOOR)),
            _flatten(self._onehot[inputs.following]),
            places,
        )
        hidden = self.activate(layers["context_in"](known))
        hidden = hidden + self.activate(layers["neighbours"](self._with_neighbours(hidden)))
        profile = self._mix("profile", hidden[..., None, :], attended.copies, inputs.profiles)
        return EncodedGap(
            residues.swapaxes(-1, -2),
            values,
            logits,
            log_totals,
            layers["context"](hidden),
            inputs.profiles,
            profile[..., 0, :],
        )

    def _prior_attention(
        self, places: Array, keys: Array, reliability: Array, padding: Array
    ) -> Array:
        """[place, head, homolog] logits: dot-product attention, and a bias for `Reliability`."""
        queries = self.layers["query"](places)
        queries = queries.reshape(*queries.shape[:-2], -1, keys.shape[-1])
        logits = queries @ keys.swapaxes(-1, -2) + padding
        logits = logits.reshape(*places.shape[:-1], -1, logits.shape[-1])
        bias = self._onehot_reliability[reliability] @ self.weights["reliability"]
        return logits + bias.swapaxes(-1, -2)

    def _with_neighbours(self, hidden: Array) -> Array:
        """Each place beside a digest of the one before, the one after and the whole gap."""
        xp, digest = self.xp, self.layers["digest"](hidden)
        edge = xp.zeros_like(digest[..., :1, :])
        padded = xp.concatenate([edge, digest, edge], axis=-2)
        whole = xp.broadcast_to(digest.mean(axis=-2, keepdims=True), digest.shape)
        return self._join(hidden, padded[..., :-2, :], padded[..., 2:, :], whole)

    def _attend(self, logits: Array, values: Array) -> _Attended:
        """Average [homolog, value] by the softmax of [fill, head, homolog] logits."""
        xp, peak = self.xp, self._peak(logits)
        odds = xp.exp((logits - peak).clip(min=_LEAST_LOGIT))
        sums = odds.reshape(*odds.shape[:-3], -1, odds.shape[-1]) @ values
        sums = sums.reshape(*odds.shape[:-1], -1)
        # Each homolog holds one symbol, so the symbols' sums make up the softmax's denominator.
        total = sums[..., :SYMBOLS].sum(axis=-1, keepdims=True)
        means, log_total = sums / total, xp.log(total)
        copies, others = means[..., :UNKNOWN], means[..., UNKNOWN:]
        purity = (copies * copies).sum(axis=-1, keepdims=True)
        features = self._join(xp.sqrt(copies + _ROOT_FLOOR), others, purity, log_total / 2)
        return _Attended(copies, (log_total + peak)[..., 0], _flatten(features))

    def _mix(self, name: str, hidden: Array, copies: Array, profiles: Array) -> Array:
        """[fill, residue] probabilities: a gated mixture of heads, profiles and a mutation."""
        xp, layers = self.xp, self.layers
        shape = *copies.shape[:-2], *profiles.shape[-2:]
        profiles = xp.broadcast_to(profiles[..., None, :, :], shape)
        sources = xp.concatenate([copies, profiles], axis=-2)
        # The first gate is the mutation's, which takes whatever the sources leave.
        gates = self._softmax(layers[f"{name}_gate"](hidden))[..., None, 1:]
        copied = _MOST_COPIED * (gates @ sources)[..., 0, :]
        exchanged = sources @ self._softmax(self.weights["exchange"])
        likely = xp.concatenate([sources + _LOG_FLOOR, exchanged + _EXCHANGE_FLOOR], axis=-2)
        lean = layers[f"{name}_lean"](hidden)[..., None, :] @ xp.log(likely)
        mutated = self._softmax(layers[f"{name}_mutation"](hidden) + _LEAN_SCALE * lean[..., 0, :])
        return copied + (1 - copied.sum(axis=-1, keepdims=True)) * mutated + 1e-8

    def predict(self, place: EncodedGap, belief: Array, recent: Array) -> Array:
        """The probabilities of each partial fill's next residue, [fill, residue].

        `belief` is [fill, head, homolog]: what the residues so far add to the prior attention.
        `recent` are each fill's last `PRECEDING` residues.
        """
        attended = self._attend(place.logits[..., None, :, :] + belief, place.values)
        gained = self.xp.arcsinh(attended.log_totals - place.log_totals[..., None, :])
        inputs = self._join(attended.features, gained, _flatten(self._onehot[recent]))
        hidden = self.activate(self.layers["step_in"](inputs) + place.context[..., None, :])
        hidden = hidden + self.activate(self.layers["step_hidden"](hidden))
        return self._mix("step", hidden, attended.copies, place.input_profiles)

    def belief_change(self, place: EncodedGap, chosen: Array) -> Array:
        """What each fill's `chosen` residue adds to its belief. A rare match adds the most."""
        weights, onehot = self.weights, self._onehot[chosen]
        surprisal = -self.xp.log(onehot[..., :UNKNOWN] @ place.profile[..., None] + _LOG_FLOOR)
        bonus = weights["match"] + weights["rare_match"] * surprisal
        # [fill, head, the symbol that a homolog holds]
        scores = (onehot @ weights["substitution"]).reshape(*chosen.shape, -1, SYMBOLS)
        scores = scores + bonus[..., None] * onehot[..., None, :]
        changes = scores.reshape(*chosen.shape[:-1], -1, SYMBOLS) @ place.residues
        return changes.reshape(*scores.shape[:-1], -1)

    def fade(self, belief: Array) -> Array:
        """The belief one place on. Each head forgets at its own rate, which allows a switch."""
        retained = 1 / (1 + self.xp.exp(-self.weights["memory"]))
        return belief * retained[:, None]


def _flatten(array: Array) -> Array:
    """The last two axes as one."""
    return array.reshape(*array.shape[:-2], -1)


def load_network(path: Path) -> MosaicNetwork:
    """The network in a file that `training/filler/fit.py` wrote."""
    return MosaicNetwork(load_model(path, MODEL_KIND, FEATURES).weights())


@cache
def shipped_network() -> MosaicNetwork:
    return load_network(shipped_path(MODEL_KIND))
