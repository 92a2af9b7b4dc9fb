"""Rebuild resources/models/spectra.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.spectra

The network learns to tell a peptide's true bonds from decoys: the bonds of other residues of the
same mass, and its own bonds against another peptide's spectrum. Its output is thus a likelihood
ratio, under which chance matches average out to nothing. A second pass also has it rank whole
fills above their best rivals.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch.nn.functional import softplus

from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.variants import ResidueForms
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.spectra.cleavages import FEATURES, MODEL_KIND, Precursor
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.placements import Flank, PeptidePlacement
from gapfill_gui.filling.evidence.spectra.proposals import spell_peaks
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, seen_codes
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import UNKNOWN, Codes, merge_isoleucine
from gapfill_gui.training.annotated_spectra import Identified, blurred, halves
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.perceptron import as_perceptron, fit, new_network


class Instrument(NamedTuple):
    """How a spectrum is spoiled: by a spread of m/z in Da, and by added peaks."""

    error: float = 0
    extra_peaks: int = 0
    low_resolution: bool = False


# All set by hand. Two spectra in five stay as they are.
INSTRUMENTS = (
    Instrument(),
    Instrument(),
    Instrument(0.004, 30),
    Instrument(0.007, 120),
    Instrument(0.12, 60, low_resolution=True),
)
HIDDEN_LAYER = 24
GAPS_A_SPECTRUM = 2
RIVALS = 24
MOST_BONDS = 10
_SHUFFLES = 3
# A shuffled peptide's bond is a decoy if it is further than this from every true one, in Da.
_LEAST_DECOY_SHIFT = 0.05
_NO_RIVAL = -1e4

_MASSES = MassScale().array()


class RankedGap(NamedTuple):
    """A gap's true fill, and then its rivals."""

    features: NDArray[np.float16]  # [fill, bond, feature]
    has_bond: NDArray[np.float16]  # [fill, bond]
    log_priors: Doubles  # [fill]


def recorded(
    peptides: Sequence[Identified], rng: Generator
) -> Iterator[tuple[Identified, Precursor]]:
    """Each peptide with its spectrum, as each of the instruments would record it."""
    for error, extra_peaks, low_resolution in INSTRUMENTS:
        for one in peptides:
            spectrum = blurred(one.spectrum, rng, error, extra_peaks)
            yield one, Precursor(spectrum, spectrum.charge, "HCD", low_resolution)


def bond_features(precursor: Precursor, codes: Codes, masses: Doubles, rng: Generator) -> NDArray:
    """[bond, feature]. One bond in four goes without its residues, as in the search for fills."""
    prefix, hidden = np.cumsum(masses)[:-1], rng.random(len(codes) - 1) < 0.25
    before, after = (np.where(hidden, UNKNOWN, side) for side in (codes[:-1], codes[1:]))
    return precursor.features(prefix, masses.sum() - prefix, before, after)


def true_and_decoy_bonds(peptides: Sequence[Identified], rng: Generator) -> tuple[NDArray, NDArray]:
    true, decoy, pairs = [], [], list(recorded(peptides, rng))
    for number, (one, precursor) in enumerate(pairs):
        codes, masses = seen_codes(one.residues), one.masses
        true.append(bond_features(precursor, codes, masses, rng))
        _, unrelated = pairs[number - rng.integers(1, 20)]
        decoy.append(bond_features(unrelated, codes, masses, rng))
        for _shuffle in range(_SHUFFLES):
            order = np.argsort(np.arange(len(codes)) + rng.normal(0, 2.5, len(codes)))
            moved = np.abs(np.cumsum(masses[order])[:-1, None] - np.cumsum(masses)).min(axis=1)
            shuffled = bond_features(precursor, codes[order], masses[order], rng)
            decoy.append(shuffled[moved > _LEAST_DECOY_SHIFT])
    return np.concatenate(true), np.concatenate(decoy)


def ranked_gap(one: Identified, precursor: Precursor, rng: Generator) -> RankedGap | None:
    """A gap cut at random, unless it would hold a modification."""
    size = int(rng.integers(3, 7))
    start = int(rng.integers(max(len(one.residues) - size + 1, 1)))
    stop, masses, text = start + size, one.masses, merge_isoleucine(one.residues)
    if stop > len(text) or any(start <= placed.position < stop for placed in one.modifications):
        return None
    mass = masses[start:stop].sum()
    flank = Flank(Side.LEFT, text[:start][::-1], masses[:start][::-1], ends_chain=True)
    placement = PeptidePlacement(precursor, flank, start, mass, prior=0, score=0)
    lattice = Lattice(ResidueForms.plain(_MASSES), mass, 0.5 if precursor.low_resolution else 0.012)
    found, answer = spell_peaks(lattice, mass, [placement], RIVALS), text[start:stop]
    fills = [answer, *(fill for fill in found if fill != answer and len(fill) < MOST_BONDS)]

    rows, columns, bonds, log_priors = [], [], [], np.full(RIVALS + 1, _NO_RIVAL)
    for row, fill in enumerate(fills):
        log_priors[row] = LOG_BACKGROUND[seen_codes(fill)].sum()
        codes = seen_codes(text[:start] + fill + text[stop:])
        edges = np.cumsum([*masses[:start], *_MASSES[seen_codes(fill)], *masses[stop:]])
        for column, at in enumerate(range(max(start, 1), min(start + len(fill) + 1, len(codes)))):
            rows.append(row)
            columns.append(column)
            bonds.append((edges[at - 1], edges[-1] - edges[at - 1], codes[at - 1], codes[at]))
    features = np.zeros((RIVALS + 1, MOST_BONDS, len(FEATURES)), np.float16)
    has_bond = np.zeros((RIVALS + 1, MOST_BONDS), np.float16)
    features[rows, columns] = precursor.features(*map(np.array, zip(*bonds, strict=True)))
    has_bond[rows, columns] = 1
    return RankedGap(features, has_bond, log_priors)


def refit(peptides: Sequence[Identified], output: Path) -> None:
    rng = np.random.default_rng(0)
    true, decoy = map(torch.from_numpy, true_and_decoy_bonds(peptides, rng))

    def bond_loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        others = decoy[torch.randint(len(decoy), (3 * len(chosen),))]
        return softplus(-network(true[chosen])).mean() + softplus(network(others)).mean()

    network = new_network([len(FEATURES), HIDDEN_LAYER])
    fit(network, bond_loss, len(true), epochs=8, batch=256, decay=0.3)

    # The rivals are those that the network of the first pass would propose.
    first_pass = as_perceptron(network)
    gaps = [
        ranked_gap(one, replace(precursor, network=first_pass), rng)
        for _ in range(GAPS_A_SPECTRUM)
        for one, precursor in recorded(peptides, rng)
    ]
    features, has_bond, log_priors = (
        torch.from_numpy(np.stack(part)) for part in zip(*filter(None, gaps), strict=True)
    )

    def fill_loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        gains = network(features[chosen].float())[..., 0] * has_bond[chosen]
        ranking = -torch.log_softmax(gains.sum(dim=-1) + log_priors[chosen], dim=1)[:, 0].mean()
        return ranking + bond_loss(network, torch.randint(len(true), (256,)))

    fit(network, fill_loss, len(log_priors), epochs=6, batch=32, decay=0.3)
    as_perceptron(network).save(output, MODEL_KIND, FEATURES)


if __name__ == "__main__":
    for_fitting, _ = halves(data_folder())
    refit(for_fitting, shipped_path(MODEL_KIND))
