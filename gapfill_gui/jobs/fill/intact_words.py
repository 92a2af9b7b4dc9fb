"""What is said of an intact mass: whether it agrees, on what assumptions, and what explains it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from gapfill_gui.filling.comparing import same_fill
from gapfill_gui.filling.intact import (
    Change,
    IntactMass,
    Molecule,
    Sites,
    as_weighed,
    weigh_sequences,
)
from gapfill_gui.filling.intact_forms import nearest_declared
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.intact import is_aided
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.weighing import Explanation, Weighing
from gapfill_gui.jobs.fill.words import percent, spell_fill
from gapfill_gui.sequences.residues import AVERAGE_WATER, WATER

MOLECULE_NAMES = {
    Molecule.CHAIN: "This chain",
    Molecule.FD: "Fd",
    Molecule.FAB: "Fab",
    Molecule.FAB2: "F(ab′)₂",
    Molecule.IGG: "Whole IgG",
}
CHANGE_NAMES = {
    Change.PYROGLUTAMATE: "pyroglutamate",
    Change.MET_LOSS: "loss of the first Met",
    Change.ACETYL: "N-terminal acetyl",
    Change.OXIDATION: "oxidation",
    Change.DEAMIDATION: "deamidation",
    Change.GLYCATION: "glycation",
    Change.CYSTEINYLATION: "cysteinylation",
    Change.SODIUM: "sodium adduct",
    Change.POTASSIUM: "potassium adduct",
    Change.SULFATE: "sulfate or phosphate adduct",
    Change.TFA: "TFA adduct",
    Change.PROTON: "proton (MH+)",
    Change.ISOTOPE_HIGH: "isotope error of +1",
    Change.ISOTOPE_LOW: "isotope error of −1",
    Change.LYSINE: "one lysine kept",
    Change.UNMODIFIED: "none of the written modifications",
    Change.UNALKYLATED: "none of the written alkylation",
}
_COUNTED = Change.OXIDATION, Change.DEAMIDATION, Change.GLYCATION, Change.SODIUM, Change.POTASSIUM
# Set by hand: explanations are named beside the verdict from this probability, up to so many.
_NAMED_FROM, _MOST_NAMED = 0.02, 3


class Verdict(Enum):
    """How the fills that are shown stand to the intact mass."""

    UNUSABLE = auto()
    DISAGREES = auto()
    # They meet it if the molecule carried something that was not declared.
    EXPLAINED = auto()
    # They meet it, but may have been chosen for that.
    CHOSEN = auto()
    AGREES = auto()


@dataclass(frozen=True)
class MassCheck:
    """A verdict, a `summary` of it for a status line, and the assumptions or explanations."""

    verdict: Verdict
    summary: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.summary}. {self.detail}".strip()


def mass_check(review: Review) -> MassCheck | None:
    """The filled molecule beside its intact mass, if it has one."""
    if not (weighing := review.weighing):
        return None
    intact = weighing.intact
    if weighing.fault or not all(review.fills()):
        summary = f"The intact mass of {intact.mass:,.2f} Da cannot be used"
        return MassCheck(Verdict.UNUSABLE, summary, weighing.fault)
    chains = [as_weighed(review.scaffold, review.fills()), *filter(None, [weighing.partner])]
    form, mass = nearest_declared(chains, intact)
    what = "Chain" if intact.molecule is Molecule.CHAIN else MOLECULE_NAMES[intact.molecule]
    masses = f"{what} mass {mass:,.2f} Da ({intact.scale.kind}), measured {intact.mass:,.2f}"
    error = f"{mass - intact.mass:+z,.2f} Da"
    likely = [each for each in weighing.explanations if each.probability >= _NAMED_FROM]
    if abs(mass - intact.mass) > intact.window:
        summary = f"{masses}: does not agree ({error})"
        if not likely:
            detail = "No one explanation is likely. A fill or a known residue may be wrong."
            return MassCheck(Verdict.DISAGREES, summary, detail)
        detail = f"Likeliest explanations: {_listed(review, likely)}."
        return MassCheck(Verdict.EXPLAINED, summary, detail)
    _, sites = weigh_sequences(chains, form)
    detail = (
        f"That assumes: {'; '.join(_assumptions(form, sites))}. "
        f"Any fills that weigh the same to {intact.window:g} Da would do as well."
    )
    if rivals := [each for each in likely if not _is_shown(review, weighing, each)]:
        detail += f" It is also met by: {_listed(review, rivals)}."
    if weighing.partner_aided or is_aided(
        intact, review.scaffold, review.fills(), weighing.unaided
    ):
        summary = f"{masses}: met by fills chosen with it, so no check on them ({error})"
        return MassCheck(Verdict.CHOSEN, summary, detail)
    # What was declared may have been taken from the explanations, and so is never left unsaid.
    assumed = undeclared_words(form, IntactMass(intact.mass, intact.average))
    verdict = f"agrees, assuming {assumed}" if assumed else "agrees"
    return MassCheck(Verdict.AGREES, f"{masses}: {verdict} ({error})", detail)


def mass_summary(review: Review) -> str:
    """The check in one line or, with no intact mass, what the chain weighs as it was digested."""
    if check := mass_check(review):
        return check.summary
    if review.entry.intact or not all(review.fills()):
        return ""
    chain, scale = review.completed(), review.chemistry.scale()
    water = AVERAGE_WATER if review.chemistry.average else WATER
    mass = scale.weigh(chain.residues, chain.modifications) + water
    return f"Chain mass {mass:,.2f} Da ({scale.kind})"


def undeclared_words(form: IntactMass, declared: IntactMass) -> str:
    """What a form has that was not declared, or not for certain; empty if nothing.

    >>> undeclared_words(IntactMass(1, disulfides=2, changes=(Change.OXIDATION,)), IntactMass(1))
    '2 disulfides, 1 oxidation'
    """
    parts = []
    if form.average != declared.average:
        parts.append(f"its {form.scale.kind} mass measured")
    if form.ends_with != declared.ends_with:
        parts.append(f"cut after {form.ends_with}")
    if form.disulfides != declared.disulfides:
        parts.append(_disulfides(form.disulfides or 0))
    if form.cysteine != declared.cysteine:
        parts.append(_free_cysteines(form))
    if form.glycans != declared.glycans:
        parts.append(form.glycans[0] if form.glycans else "no glycan")
    if form.lysine_loss != declared.lysine_loss:
        parts.append(_lysine(form))
    if form.changes != declared.changes:
        lost = dict.fromkeys(change for change in declared.changes if change not in form.changes)
        counts = Counter(form.changes)
        parts += _changes({c: n for c, n in counts.items() if n != declared.changes.count(c)})
        parts += [f"no {CHANGE_NAMES[change]}" for change in lost]
    return ", ".join(parts)


def fills_words(review: Review, explanation: Explanation) -> str:
    """The fills that set an explanation apart: its own, or the first ones that rivals oust."""
    assert review.weighing
    weighing, name = review.weighing, review.scaffold.name
    fills = [(each.fill, each.gap, each.scaffold) for each in explanation.chosen]
    if not fills:
        rivals = (each for each in weighing.explanations if each.probability >= _NAMED_FROM)
        contested = {c.gap for each in rivals for c in each.chosen if c.scaffold == name}
        fills = [(weighing.unaided[gap], gap, name) for gap in sorted(contested)]
    return ", ".join(
        f"{spell_fill(fill)} in gap {gap + 1}{'' if scaffold == name else f' of {scaffold}'}"
        for fill, gap, scaffold in fills
    )


def explanation_words(review: Review, explanation: Explanation) -> str:
    assert review.weighing
    undeclared = undeclared_words(explanation.form, review.weighing.intact)
    halves = filter(None, [fills_words(review, explanation), undeclared])
    return " with ".join(halves) or "all as declared"


def needed_by(review: Review, index: int, fill: Candidate) -> str:
    """What the molecule must have carried for a fill to meet the mass, if a likely thing does."""
    if not (weighing := review.weighing):
        return ""
    for each in weighing.explanations:
        if weighing.intact.weighs_alike(_fills(review, weighing, each)[index], fill):
            return undeclared_words(each.form, weighing.intact) or "as declared"
    return ""


def effect_on_gap(review: Review, index: int) -> str:
    """What the intact mass did to one gap's first fill, if it put another in its place."""
    weighing, shown = review.weighing, review.shown[index]
    if not weighing or not weighing.unaided or not shown or shown.accepted:
        return ""
    first = weighing.unaided[index]
    if same_fill(shown.candidate, first):
        return ""
    return f"The intact mass chose {spell_fill(shown.candidate)} over {spell_fill(first)}."


def declared_words(intact: IntactMass) -> str:
    """All that was said of an intact mass.

    >>> declared_words(IntactMass(50594.5, disulfides=4, glycans=("G0F", "G1F")))
    '50,594.5 ± 1.5 Da; average; 4 disulfides; G0F or G1F'
    """
    parts = [f"{intact.mass:,.10g} ± {intact.window:g} Da", intact.scale.kind]
    parts += [MOLECULE_NAMES[intact.molecule]] if intact.molecule is not Molecule.CHAIN else []
    parts += [f"with {intact.partner}"] if intact.partner else []
    parts += [f"cut after {intact.ends_with}"] if intact.ends_with else []
    parts += [_disulfides(intact.disulfides)] if intact.disulfides is not None else []
    parts += [_free_cysteines(intact)] if intact.cysteine else []
    parts += [" or ".join(intact.glycans)] if intact.glycans else []
    return "; ".join([*parts, *carried_words(intact)])


def carried_words(intact: IntactMass) -> list[str]:
    """Its lysine loss and its changes."""
    return [_lysine(intact)] * intact.lysine_loss + _changes(Counter(intact.changes))


def _fills(review: Review, weighing: Weighing, explanation: Explanation) -> list[Candidate]:
    """This chain's fills under an explanation."""
    chosen = {c.gap: c.fill for c in explanation.chosen if c.scaffold == review.scaffold.name}
    pairs = enumerate(zip(review.entry.fills, weighing.unaided, strict=True))
    return [accepted or chosen.get(index, first) for index, (accepted, first) in pairs]


def _is_shown(review: Review, weighing: Weighing, explanation: Explanation) -> bool:
    aids_partner = any(each.scaffold != review.scaffold.name for each in explanation.chosen)
    is_mine = all(map(same_fill, _fills(review, weighing, explanation), review.fills()))
    return is_mine and aids_partner == weighing.partner_aided


def _listed(review: Review, explanations: list[Explanation]) -> str:
    return "; ".join(
        f"{explanation_words(review, each)} ({percent(each.probability)})"
        for each in explanations[:_MOST_NAMED]
    )


def _assumptions(form: IntactMass, sites: Sites) -> Iterator[str]:
    if form.ends_with and form.molecule.is_cut:
        yield f"cut after {form.ends_with}"
    if sites.cysteines > 1:
        yield _disulfides(sites.bonds(form))
    if sites.cysteines > 2 * sites.bonds(form):
        yield _free_cysteines(form)
    if form.glycans or sites.sequons:
        yield form.glycans[0] if form.glycans else "no glycan"
    if sites.terminal_lysines:
        yield _lysine(form)
    yield from _changes(Counter(form.changes))
    yield "no other change"


def _disulfides(count: int) -> str:
    return f"{count or 'no'} disulfide{'s' * (count > 1)}"


def _free_cysteines(form: IntactMass) -> str:
    return f"cysteines {form.cysteine.name.lower() if form.cysteine else 'not alkylated'}"


def _lysine(form: IntactMass) -> str:
    return f"C-terminal lysine {'lost' if form.lysine_loss else 'kept'}"


def _changes(counts: dict[Change, int]) -> list[str]:
    return [
        f"{count} {CHANGE_NAMES[change]}{'s' * (count > 1)}"
        if change in _COUNTED or count > 1
        else CHANGE_NAMES[change]
        for change, count in counts.items()
    ]
