"""The probability that each residue of an assembled chain is right, with I and L as one.

A search knows only the rivals that it met. A small fitted network also weighs how well each place
is read, and so knows how often all of them are wrong. Changing a feature forces a refit.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import expit, logit

from gapfill_gui.assembly.beam import residue_log_odds
from gapfill_gui.assembly.chains import WeighedChain
from gapfill_gui.assembly.placing import WORD
from gapfill_gui.assembly.template import Edit, as_seen
from gapfill_gui.assembly.ties import Ties
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.index import AMIDE
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, seen_codes

MODEL_KIND = "assembly"

# Residues on each side that are near a place, and that are around it.
_NEAR, _AROUND = 2, 7  # by hand, refit
# Log-odds are held within this, and divided by it.
_RANGE = 8.0  # by hand, refit

# The chance that a chain ends where its reads give out.
_TRUE_END = 0.5  # by hand
# Cells clip the last K off most heavy chains. This is the chance of one that few reads reach.
_UNCLIPPED = 0.5  # by hand
# No residue is sure where more reads, that no other chain accounts for, agree on another.
_IF_OUTREAD = 0.89  # by hand
# Where two chains depart from their templates alike, the reads may all be of one of them. This is
# the chance that a residue is a chain's own, if the templates give it less than `_EXPECTED_FROM`
# and its reads that fit that chain best weigh less than `_TIED_FROM`.
_OWN_IF_SHARED = 0.6  # by hand
_EXPECTED_FROM = 0.3  # by hand
_TIED_FROM = 2.0  # by hand
# A swap's log-odds take the siblings to be right as they stand, so they are scaled by this.
_SWAP_TEMPERING = 0.45  # by hand

FEATURES = (
    "rivals",  # the log of their summed odds
    "rivals_near",
    "rivals_around",
    "expected",  # by the templates
    "expected_around",
    "better_side",  # the reads' log-odds of the residue, from the side that gives it more
    "worse_side",
    "better_side_near",  # at its lowest
    "worse_side_near",
    "better_side_around",  # on average
    "agreeing",  # reads
    "dissenting",  # those that have the commonest other residue
    "best_word",  # the support of the words that hold it
    "worst_word",
    "words_around",
    "chain_depth",
    "is_end",
    *Ties._fields,  # whole reads, laid by mass
    "tied_near",  # at its lowest
    "tied_around",  # on average
    "against_near",  # at its highest
    "of_others_around",
    "is_shared",  # another chain has the same stretch
    "contest",  # the chance that a swap with a sibling is right
    "contest_around",
)


@cache
def shipped_network() -> Perceptron:
    return Perceptron.load(shipped_path(MODEL_KIND), MODEL_KIND, FEATURES)


def touched(edit: Edit) -> slice:
    """The residues that are wrong, or have something missing beside them, if an edit is right."""
    start, stop, _ = edit
    return slice(start, stop) if start < stop else slice(max(start - 1, 0), stop + 1)


def features(chain: WeighedChain) -> NDArray[np.float32]:
    """[place, one of `FEATURES`]."""
    sequence, sample = chain.sequence, chain.sample
    codes, places = seen_codes(sequence), np.arange(len(sequence))
    odds = np.full(len(codes), np.exp(-_RANGE))
    for edit, log_odds in chain.rivals.items():
        odds[touched(edit)] += np.exp(min(log_odds, 0))
    rivals = np.log(odds) / _RANGE
    expected = _scaled_logit(as_seen(chain.expected)[places, codes])
    forward = residue_log_odds(sample.index, "", sequence, False)
    backward = residue_log_odds(sample.index, "", sequence[::-1], True)[::-1]
    sides = _scaled_logit(np.exp(np.array([forward, backward]) + LOG_BACKGROUND[codes]))
    worse, better = np.sort(sides, axis=0)
    agrees = AMIDE[codes][:, None] == AMIDE
    words = _scaled_count(sample.word_support(sequence))[: max(len(codes) - WORD + 1, 1)]
    holding = words[(places[:, None] - np.arange(WORD)).clip(0, len(words) - 1)]
    ties = {name: _scaled_count(weights) for name, weights in chain.ties._asdict().items()}
    contest = expit(_contest(chain))
    named = {
        "rivals": rivals,
        "rivals_near": _windows(rivals, _NEAR).max(axis=1),
        "rivals_around": _windows(rivals, _AROUND).mean(axis=1),
        "expected": expected,
        "expected_around": _windows(expected, _AROUND).mean(axis=1),
        "better_side": better,
        "worse_side": worse,
        "better_side_near": _windows(better, _NEAR).min(axis=1),
        "worse_side_near": _windows(worse, _NEAR).min(axis=1),
        "better_side_around": _windows(better, _AROUND).mean(axis=1),
        "agreeing": _scaled_count((chain.pileup.votes * agrees).sum(axis=1)),
        "dissenting": _scaled_count((chain.pileup.votes * ~agrees).max(axis=1)),
        "best_word": holding.max(axis=1),
        "worst_word": holding.min(axis=1),
        "words_around": _windows(holding.min(axis=1), _AROUND).mean(axis=1),
        "chain_depth": np.full(len(codes), np.median(words)),
        "is_end": np.exp(-np.minimum(places, places[::-1]) / _NEAR),
        **ties,
        "tied_near": _windows(ties["tied"], _NEAR).min(axis=1),
        "tied_around": _windows(ties["tied"], _AROUND).mean(axis=1),
        "against_near": _windows(ties["against"], _NEAR).max(axis=1),
        "of_others_around": _windows(ties["of_others"], _AROUND).mean(axis=1),
        "is_shared": chain.shared,
        "contest": contest,
        "contest_around": _windows(contest, _AROUND).max(axis=1),
    }
    return np.column_stack([named[name] for name in FEATURES]).astype(np.float32)


def residue_chances(chain: WeighedChain) -> Doubles:
    """By place: the probability that the residue is right, with nothing missing beside it."""
    chances = expit(shipped_network()(features(chain)).astype(float))
    chances[[0, -1]] *= np.where(chain.open_ends, _TRUE_END, 1)
    holding, against = chain.ties.holding, chain.ties.against
    if chain.sequence.endswith("GK") and 2 * holding[-1] <= holding[-2]:
        chances[-1] *= _UNCLIPPED
    chances[against > holding.clip(_TIED_FROM)] *= _IF_OUTREAD
    expected = as_seen(chain.expected)[np.arange(len(chances)), seen_codes(chain.sequence)]
    untied = chain.shared & (expected < _EXPECTED_FROM) & (chain.ties.tied < _TIED_FROM)
    own = np.where(untied, _OWN_IF_SHARED, 1) * expit(-_SWAP_TEMPERING * _contest(chain))
    for edit, log_odds in chain.rivals.items():
        # A G that was taken for an adduct may be real, and the network cannot see that.
        if edit.replacement == "G" and edit.start == edit.stop:
            chances[touched(edit)] = chances[touched(edit)].clip(max=expit(-log_odds))
    return np.minimum(chances, own)


def _contest(chain: WeighedChain) -> Doubles:
    """By place: the highest log-odds that the residue should be swapped with a sibling's."""
    log_odds = np.full(len(chain.sequence), -np.inf)
    for edit, gain in chain.contested.items():
        log_odds[touched(edit)] = log_odds[touched(edit)].clip(gain)
    return log_odds


def _scaled_logit(chances: Doubles) -> Doubles:
    return logit(chances.clip(expit(-_RANGE), expit(_RANGE))) / _RANGE


def _scaled_count(counts: Doubles) -> Doubles:
    return np.log1p(3 * counts) / 3


def _windows(values: Doubles, reach: int) -> Doubles:
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
