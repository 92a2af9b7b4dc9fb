"""Rebuild resources/models/spectra.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.spectra

The network learns to tell a peptide's true bonds from decoys: the bonds of other residues of the
same mass, and its own bonds against another peptide's spectrum. Its output is thus a likelihood
ratio, under which chance matches average out to nothing. A second pass also has it rank whole
fills above their best rivals.
"""

from collections.abc import Iterator

import numpy as np
import torch

from gapfill_gui.common.perceptron import shipped
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.spectra.cleavages import ChargedSpectrum
from gapfill_gui.filling.evidence.spectra.placements import Flanks, PeptidePlacement
from gapfill_gui.filling.evidence.spectra.proposals import spell_peaks
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, seen_codes
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS, UNKNOWN, merge_isoleucine
from gapfill_gui.training.annotated_spectra import Identified, blurred, halves
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.perceptron import fit, new_network, save

MASSES = np.array([MONOISOTOPIC_MASS[residue] for residue in ALPHABET])
# The spread of m/z, added peaks, and whether that is an ion trap.
INSTRUMENTS = [
    (0, 0, False),
    (0, 0, False),
    (0.004, 30, False),
    (0.007, 120, False),
    (0.12, 60, True),
]
GAPS_EACH, RIVALS, BONDS = 2, 24, 10
rng = np.random.default_rng(0)


def readings(peptides: list[Identified]) -> Iterator[tuple[Identified, ChargedSpectrum]]:
    for error, extra, coarse in INSTRUMENTS:
        for one in peptides:
            spectrum = blurred(one.spectrum, rng, error, extra)
            yield one, ChargedSpectrum(spectrum, spectrum.charge, "HCD", coarse)


def bond_features(reading: ChargedSpectrum, codes: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """One bond in four goes without its residues, as in the search for fills."""
    prefix, hidden = np.cumsum(masses)[:-1], rng.random(len(codes) - 1) < 0.25
    before, after = (np.where(hidden, UNKNOWN, side) for side in (codes[:-1], codes[1:]))
    return reading.features(prefix, masses.sum() - prefix, before, after)


def true_and_decoy_bonds(peptides: list[Identified]) -> tuple[np.ndarray, np.ndarray]:
    true, decoy, pairs = [], [], list(readings(peptides))
    for number, (one, reading) in enumerate(pairs):
        codes, masses = seen_codes(one.residues), one.masses
        true.append(bond_features(reading, codes, masses))
        decoy.append(bond_features(pairs[number - rng.integers(1, 20)][1], codes, masses))
        for _ in range(3):
            order = np.argsort(np.arange(len(codes)) + rng.normal(0, 2.5, len(codes)))
            moved = np.abs(np.cumsum(masses[order])[:-1, None] - np.cumsum(masses)).min(axis=1)
            decoy.append(bond_features(reading, codes[order], masses[order])[moved > 0.05])
    return np.concatenate(true), np.concatenate(decoy)


def contest(
    one: Identified, reading: ChargedSpectrum
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """A gap's true fill and then its rivals: features and presence of their bonds, and priors."""
    size = int(rng.integers(3, 7))
    start = int(rng.integers(max(len(one.residues) - size + 1, 1)))
    stop, masses, text = start + size, one.masses, merge_isoleucine(one.residues)
    if stop > len(text) or any(start <= placed.position < stop for placed in one.modifications):
        return None
    mass = masses[start:stop].sum()
    flanks = Flanks((text[:start][::-1], ""), (masses[:start][::-1], masses[:0]), (True, True))
    lattice = Lattice(MASSES, mass, 0.5 if reading.coarse else 0.012, np.zeros(1))
    found = spell_peaks(
        lattice, mass, flanks, [PeptidePlacement(reading, 0, start, mass, 0, 0)], RIVALS
    )
    fills = [text[start:stop], *(f for f in found if f != text[start:stop] and len(f) < BONDS)]
    rows, columns, bonds, priors = [], [], [], np.full(RIVALS + 1, -1e4)
    for row, fill in enumerate(fills):
        priors[row] = LOG_BACKGROUND[seen_codes(fill)].sum()
        codes = seen_codes(text[:start] + fill + text[stop:])
        edges = np.cumsum([*masses[:start], *MASSES[seen_codes(fill)], *masses[stop:]])
        for column, at in enumerate(range(max(start, 1), min(start + len(fill) + 1, len(codes)))):
            rows.append(row)
            columns.append(column)
            bonds.append((edges[at - 1], edges[-1] - edges[at - 1], codes[at - 1], codes[at]))
    listed = reading.features(*map(np.array, zip(*bonds, strict=True)))
    features = np.zeros((RIVALS + 1, BONDS, listed.shape[1]), np.float16)
    present = np.zeros((RIVALS + 1, BONDS), np.float16)
    features[rows, columns], present[rows, columns] = listed, 1
    return features, present, priors


def main() -> None:
    peptides, _ = halves(data_folder())
    true, decoy = map(torch.from_numpy, true_and_decoy_bonds(peptides))
    softplus = torch.nn.functional.softplus

    def bond_loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        others = decoy[torch.randint(len(decoy), (3 * len(chosen),))]
        return softplus(-network(true[chosen])).mean() + softplus(network(others)).mean()

    network = new_network([true.shape[1], 24])
    fit(network, bond_loss, len(true), epochs=8, batch=256, decay=0.3)
    save(network, "spectra")
    shipped.cache_clear()

    gaps = [contest(*pair) for _ in range(GAPS_EACH) for pair in readings(peptides)]
    features, present, priors = (
        torch.from_numpy(np.stack(part)) for part in zip(*filter(None, gaps), strict=True)
    )

    def fill_loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        gains = network(features[chosen].float())[..., 0] * present[chosen]
        ranking = -torch.log_softmax(gains.sum(dim=-1) + priors[chosen], dim=1)[:, 0].mean()
        return ranking + bond_loss(network, torch.randint(len(true), (256,)))

    fit(network, fill_loss, len(priors), epochs=6, batch=32, decay=0.3)
    save(network, "spectra")


if __name__ == "__main__":
    main()
