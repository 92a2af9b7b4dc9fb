"""Deconvolved spectra made to order: a chain's ladders, with the faults that real ones have."""

import numpy as np
from pyteomics import mass

from gapfill_gui.sequences.spectra import Activation, Spectrum

# Bovine carbonic anhydrase II, without its first methionine.
ANHYDRASE = (
    "SHHWGYGKHNGPEHWHKDFPIANGERQSPVDIDTKAVVQDPALKPLALVYGEATSRRMVNNGHSFNVEYDDSQDKAVLKDGPLTGTYRLVQFHFH"
    "WGSSDDQGSEHTVDRKKYAAELHLVHWNTKYGDFGTAAQQPDGLAVVGVFLKVGDANPALQKVLDALDSIKTKGKSTDFPNFDPGSLLPNVLDYW"
    "TYPGSLTTPPLLESVTWIVLKEPISVSSQQMLKFRTLNFNAEGEPELLMLANWRPAQPLKNRQVRGFPK"
)
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
PROTON, WATER, AMMONIA, HYDROGEN, ISOTOPE = 1.007276, 18.010565, 17.026549, 1.007825, 1.00235
W_LOSSES = {"L": 43.05478, "I": 29.03913}


def ladder_ions(sequence, rng, reach, electrons, shifts):
    """Each ion's mass, and its chance in one scan, which falls with its size over `reach` Da."""
    masses = np.array([mass.std_aa_mass[residue] for residue in sequence])
    for position, shift in shifts.items():
        masses[position] += shift
    before = np.cumsum(masses)[:-1]
    after, following = masses.sum() - before, np.array(list(sequence[1:]))
    ease = rng.lognormal(-0.5, 1, len(before)) * electrons * (following != "P")
    by_collision = rng.lognormal(-2 if electrons else -0.5, 1.3, len(before))
    by_collision *= np.where(following == "P", 6, 1)
    z = after + WATER - AMMONIA + HYDROGEN
    series = [
        (before, by_collision), (before - WATER, by_collision / 4), (after + WATER, by_collision),
        (before + AMMONIA, ease), (before - 26.9871, ease / 5), (z, ease), (z + HYDROGEN, ease / 2),
        *((z - loss, ease / 2 * (following == residue)) for residue, loss in W_LOSSES.items()),
    ]  # fmt: skip
    ions = np.concatenate([ions for ions, _ in series])
    rates = np.concatenate([rates for _, rates in series]) * np.exp(-ions / reach)
    return ions, 1 - np.exp(-rates), masses.sum() + WATER


def scans_of(sequence, count=20, reach=8000, electrons=True, shifts=None, ppm=3, seed=0):
    """Scans that are `ppm` too high. Half of their peaks are of no ion, and most of those recur."""
    rng = np.random.default_rng(seed)
    ions, chances, total = ladder_ions(sequence, rng, reach, electrons, shifts or {})
    strays = rng.choice(ions, 4 * len(ions), p=chances / chances.sum())
    strays = (strays + rng.integers(-100, 100, len(strays)) * 1.0005).clip(150)
    ions = np.append(ions, strays + rng.normal(0, 0.03, len(strays)))
    chances = np.append(chances, rng.permutation(np.repeat(chances, 4)) / 4)
    scans = []
    for number in range(count):
        seen = ions[rng.random(len(ions)) < chances]
        slips = rng.choice([-1, 1], len(seen)) * (rng.random(len(seen)) < seen / 40_000)
        seen = np.sort((seen + slips * ISOTOPE) * (1 + rng.normal(ppm, 2.5, len(seen)) * 1e-6))
        heights = rng.lognormal(8, 1, len(seen)).astype(np.float32)
        peaks = seen.astype(np.float32), heights
        scans.append(
            Spectrum(f"scan {number}", total + PROTON, 1, *peaks, Activation.UNSTATED, (), True)
        )
    return scans


def msalign(scans, added=0.0):
    return "".join(
        f"BEGIN IONS\nID={number}\nPRECURSOR_MASS={scan.precursor_mz - PROTON:.5f}\n"
        + "".join(
            f"{listed + added:.5f}\t{height:.1f}\t3\n"
            for listed, height in zip(scan.mz.tolist(), scan.intensity, strict=True)
        )
        + "END IONS\n\n"
        for number, scan in enumerate(scans)
    )


def with_gaps(sequence, spans, spell=lambda hidden: f"[{mass.fast_mass(hidden) - WATER:.4f}]"):
    """The notation for a sequence with these half-open spans hidden."""
    for start, stop in reversed(spans):
        sequence = sequence[:start] + spell(sequence[start:stop]) + sequence[stop:]
    return sequence
