"""All that a chain's intact mass does to its fills, and what is said about it.

A scaffold's only gap is given the mass that is left for it. Then the open gaps take the likeliest
combination of fills that meets the mass, if there is one.
"""

from collections.abc import Iterator
from dataclasses import replace

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.intact import Combination, chain_mass, open_gap_mass, rank_combinations
from gapfill_gui.filling.results import ScaffoldResult
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, edit_gap
from gapfill_gui.jobs.fill.prepared import PreparedInputs
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold

# Set by hand: more fills a gap than are listed, as an intact mass can single out an unlikely one.
_FILLS_COMBINED = 100
_COMBINATIONS_NOTED = 5


def with_lone_gap_weighed(entry: ScaffoldEntry, chemistry: Chemistry) -> Scaffold:
    """The scaffold to fill: if it has one gap, of unknown mass, that gets what is left for it.

    Raises `InputError` if no gap can weigh that. An accepted fill makes no difference, so that
    accepting one does not change its figures.
    """
    scaffold = entry.scaffold
    if not entry.intact or len(scaffold.gaps) != 1 or scaffold.gaps[0].mass:
        return scaffold
    mass = open_gap_mass(scaffold, [None], chemistry, entry.intact)
    return replace(scaffold, gaps=(replace(scaffold.gaps[0], mass=mass),))


def meeting_intact_mass(
    prepared: PreparedInputs, entry: ScaffoldEntry, result: ScaffoldResult, progress: Progress
) -> tuple[Combination, ...]:
    """The likeliest fills of the open gaps that meet the mass beside the accepted ones."""
    settings = prepared.settings
    if not entry.intact or all(entry.fills) or not settings.filler_type.gives_probabilities:
        return ()
    wide = prepared.fill(result.scaffold, max(settings.ranks, _FILLS_COMBINED), progress)
    return tuple(rank_combinations(wide, entry.fills, settings.chemistry, entry.intact))


def last_open_gap(entry: ScaffoldEntry) -> int | None:
    """The one gap of several that is still open, if the intact mass could give it its mass."""
    open_gaps = [index for index, fill in enumerate(entry.fills) if not fill]
    if not entry.intact or len(open_gaps) != 1 or len(entry.fills) == 1:
        return None
    return None if entry.scaffold.gaps[open_gaps[0]].mass else open_gaps[0]


def weigh_open_gap(entry: ScaffoldEntry, index: int, chemistry: Chemistry) -> ScaffoldEntry:
    """Write into the `last_open_gap` the mass that the accepted fills leave for it."""
    assert entry.intact
    mass = open_gap_mass(entry.scaffold, entry.fills, chemistry, entry.intact)
    return edit_gap(entry, index, replace(entry.scaffold.gaps[index], mass=mass))


def intact_error(review: Review) -> float | None:
    """The filled chain's mass less the measured one, in Da, if both are known."""
    intact = review.entry.intact
    mass = chain_mass(review.scaffold, review.fills(), review.chemistry, intact)
    return mass - intact.mass if intact and mass is not None else None


def meets_intact_mass(review: Review) -> bool:
    intact, error = review.entry.intact, intact_error(review)
    return intact is not None and error is not None and abs(error) <= intact.tolerance


def mass_check(review: Review) -> str:
    """The filled chain's mass beside the measured one. Fills that it chose do not confirm it."""
    intact = review.entry.intact
    mass = chain_mass(review.scaffold, review.fills(), review.chemistry, intact)
    if mass is None:
        return f"Measured {intact.mass:,.2f} Da; a gap has no fill yet" if intact else ""
    is_average = intact.average if intact else review.chemistry.average
    words = f"Chain mass {mass:,.2f} Da ({'average' if is_average else 'monoisotopic'})"
    if not intact:
        return words
    if not meets_intact_mass(review):
        verdict = "does not agree"
    elif _is_weighed(review) or review.fills() != review.first_fills():
        verdict = "the fills were chosen to meet it"
    elif _passes_over_a_first_fill(review):
        # It may have been accepted for its mass.
        verdict = "met, though not by the likeliest fills"
    else:
        verdict = "agrees"
    return f"{words}, measured {intact.mass:,.2f}: {verdict} ({mass - intact.mass:+z,.2f} Da)"


def effect_on_gap(review: Review, index: int) -> str:
    """What the intact mass did to one gap, if anything."""
    mass, shown = review.scaffold.gaps[index].mass, review.fills()[index]
    words = []
    if mass and _is_weighed(review):
        words.append(f"The intact mass leaves {mass.value} ± {mass.uncertainty} Da for the gap.")
    if shown and shown != review.first_fills()[index]:
        words.append(f"{shown.sequence} is in the best combination that meets the intact mass.")
    return " ".join(words)


def intact_notes(review: Review) -> Iterator[str]:
    """The check of the first fills, and the combinations that were ranked."""
    intact = review.entry.intact
    if not intact:
        return
    if _is_weighed(review) and (left := review.scaffold.gaps[0].mass):
        yield (
            f"the intact mass leaves {left.value} ± {left.uncertainty} Da for the gap, "
            "and so is no check on its fill."
        )
    mass = chain_mass(review.scaffold, review.first_fills(), review.chemistry, intact)
    if mass is not None:
        error = mass - intact.mass
        which = "accepted or first" if any(review.entry.fills) else "first"
        verdict = "meets" if abs(error) <= intact.tolerance else "misses"
        yield (
            f"with the {which} fills the chain weighs {mass:.2f} Da, "
            f"and {verdict} the intact mass ({error:+.2f} Da)."
        )
    for rank, each in enumerate(review.combinations[:_COMBINATIONS_NOTED], 1):
        fills = " + ".join(fill.sequence for fill in each.fills)
        yield (
            f"combination {rank} that meets it: {fills}, "
            f"probability {each.probability:.3g}, {each.error:+.2f} Da."
        )


def _passes_over_a_first_fill(review: Review) -> bool:
    """Whether a gap of unknown mass holds another fill than the one that ranks first."""
    return any(
        not gap.mass and fill not in found.candidates[:1]
        for gap, found, fill in zip(review.scaffold.gaps, review.gaps, review.fills(), strict=True)
    )


def _is_weighed(review: Review) -> bool:
    return review.scaffold.gaps != review.entry.scaffold.gaps
