"""Which chains the cutter is fitted on and how often, and which are held out to calibrate it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.names import level
from gapfill_gui.formats.cath_folder import read_chains
from gapfill_gui.structures.plausibility import has_core
from gapfill_gui.training.cutter.labelled import LabelledChain
from gapfill_gui.training.cutter.reassembled import reassembled_chains
from gapfill_gui.training.cutter.synthetic import SINGLE_HELIX, ChainBuilder
from gapfill_gui.training.structure.samples import distorted, domains_of_chains

# All set by hand. The shares held out: of the chains table, and of the smaller superfamilies.
_HELD_OUT_CHAINS = 0.2
_HELD_OUT_FAMILIES = 0.06
_LARGEST_HELD_OUT_FAMILY = 60
# An architecture with fewer superfamilies than this needs them all.
_FEWEST_FAMILIES = 20
# In residues.
_LONG_DOMAIN = 450
# For each single domain that goes into a synthetic chain, the real chains of several that do.
_REAL_NEIGHBOURS = 0.2
_MAINLY_BETA = "2"


class Sources(NamedTuple):
    """Real chains: `singles` of one domain, and chains of `several`."""

    singles: list[LabelledChain]
    several: list[LabelledChain]


def read_sources(folder: Path) -> tuple[Sources, Sources]:
    """The chains of `train` to fit on, and those held out: whole superfamilies, and some chains.

    Neither holds a domain of a `test` chain, nor a chain with a domain of another split.
    """
    rng = np.random.default_rng(0)
    domains, chains = read_chains(folder, "structures"), read_chains(folder, "chains")
    rows = [row for row, _ in domains]
    inside = domains_of_chains(rows, [row for row, _ in chains])
    usable = np.array([row["split"] == "train" for row in rows])
    new_families = _held_out_families([r["cath"] for r in rows if r["split"] == "train"], rng)
    labelled = []
    for (row, chain), found in zip(chains, inside, strict=True):
        is_train = row["split"] == "train" and all(rows[i]["split"] == "train" for i in found)
        is_held_out = rng.random() < _HELD_OUT_CHAINS
        if is_train:
            labelled.append((LabelledChain.from_table(row, chain), is_held_out))
        if is_held_out or not is_train:
            usable[found] = False
    domains = [pair for pair, kept in zip(domains, usable, strict=True) if kept]
    known = {row["id"] for row, _ in chains}
    labelled += [(c, False) for name, c in reassembled_chains(domains).items() if name not in known]
    labelled += [(LabelledChain.from_table(*pair), False) for pair in domains]
    fitted, held_out = Sources([], []), Sources([], [])
    for each, is_held_out in labelled:
        sources = held_out if is_held_out or new_families.intersection(each.codes) else fitted
        (sources.several if len(each.codes) > 1 else sources.singles).append(each)
    return fitted, held_out


def _held_out_families(codes: Sequence[str], rng: np.random.Generator) -> set[str]:
    sizes = Counter(codes)
    families = Counter(level(code, 2) for code in sizes)
    return {
        code
        for code, size in sizes.items()
        if size < _LARGEST_HELD_OUT_FAMILY
        and families[level(code, 2)] >= _FEWEST_FAMILIES
        and rng.random() < _HELD_OUT_FAMILIES
    }


def _chances(chains: Sequence[LabelledChain]) -> NDArray:
    """A superfamily, or a combination of them, counts as the root of its size."""
    kinds = [frozenset(chain.codes) for chain in chains]
    sizes = Counter(kinds)
    weights = np.array([sizes[kind] ** -0.5 for kind in kinds])
    return weights / weights.sum()


def _chances_of_singles(singles: Sequence[LabelledChain]) -> NDArray:
    """Long domains and rare architectures count for more: they are the ones that get split."""
    weights = _chances(singles) * [len(chain.points) for chain in singles]
    _, architectures = np.unique([level(c.codes[0], 2) for c in singles], return_inverse=True)
    weights /= np.bincount(architectures, weights)[architectures] ** 0.35
    return weights / weights.sum()


def _chances_of_units(chains: Sequence[LabelledChain]) -> NDArray:
    """Small domains count for more, as in long chains, and so do the too few mainly-beta ones."""
    weights = _chances(chains) / [len(chain.points) ** 0.5 for chain in chains]
    weights *= [2 if level(chain.codes[0], 1) == _MAINLY_BETA else 1 for chain in chains]
    return weights / weights.sum()


def _copies(
    chains: Sequence[LabelledChain], chances: NDArray, count: int, rng: np.random.Generator
) -> Iterator[LabelledChain]:
    """About `count` draws, spread evenly. A chain's copies after the first are distorted."""
    for chain, copies in zip(chains, chances * count + rng.random(len(chains)), strict=True):
        for copy in range(int(copies)):
            yield _distorted(chain, rng) if copy else chain


def _distorted(chain: LabelledChain, rng: np.random.Generator) -> LabelledChain:
    copy = distorted(chain.chain, rng)
    kept = np.array(copy.numbers, int) - 1
    return chain.part(kept)._replace(points=copy.alpha_carbons)


def synthetic_chains(
    sources: Sources, count: int, rng: np.random.Generator
) -> Iterator[LabelledChain]:
    singles = [each for each in sources.singles if not each.codes[0].startswith(SINGLE_HELIX)]
    units = [*singles, *sources.several]
    chances = [_chances_of_units(singles), _REAL_NEIGHBOURS * _chances_of_units(sources.several)]
    totals = np.concatenate(chances).cumsum()

    def draw() -> LabelledChain:
        return units[int(np.searchsorted(totals, totals[-1] * rng.random()))]

    builder = ChainBuilder(draw, sources.singles, rng)
    return (builder.chain() for _ in range(count))


def long_domains(
    singles: Sequence[LabelledChain], count: int, rng: np.random.Generator
) -> Iterator[LabelledChain]:
    """More copies of the longest domains. They are few, and many are solenoids that part easily."""
    long = [chain for chain in singles if len(chain.points) > _LONG_DOMAIN] or singles
    weights = np.array([len(chain.points) ** 2 for chain in long])
    return _copies(long, weights / weights.sum(), count, rng)


def fitted_chains(sources: Sources, count: int) -> Iterator[LabelledChain]:
    """About `count` chains: single domains, real chains of several, and made ones, as 4:3:3."""
    rng = np.random.default_rng(0)
    singles = [chain for chain in sources.singles if has_core(chain.points)]
    yield from _copies(singles, _chances_of_singles(singles), count * 2 // 5, rng)
    yield from _copies(sources.several, _chances(sources.several), count * 3 // 10, rng)
    yield from synthetic_chains(sources, count * 3 // 10, rng)
    yield from long_domains(singles, count // 60, rng)


def calibration_chains(sources: Sources) -> list[LabelledChain]:
    """Every chain of several domains, with as many single domains and half as many made chains."""
    rng, count = np.random.default_rng(0), len(sources.several)
    singles = rng.permutation(len(sources.singles))[:count]
    made = synthetic_chains(sources, count // 2, rng)
    return [*sources.several, *(sources.singles[index] for index in singles), *made]
