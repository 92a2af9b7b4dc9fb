"""What a filler returns, and the protocol that every filler meets."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.modifications import Modification, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.chemistry.sample import SampleChemistry


class ResidueSource(StrEnum):
    """What a filled residue rests on."""

    READS = "reads"
    SPECTRA = "spectra"
    HOMOLOGS = "homologs"
    MASS = "mass alone"
    GUESS = "guess"


class MassSlip(StrEnum):
    """An ordinary way for a gap's mass to differ from that of its true fill."""

    ISOTOPE_HIGH = "one isotope peak too high"
    ISOTOPE_LOW = "one isotope peak too low"
    OUTSIDE_TOLERANCE = "just outside the tolerance"
    ROUNDED = "rounded, not summed from whole numbers"


@dataclass(frozen=True)
class CysteineFinding:
    """The likeliest treatment of a sample's cysteines, and what shows it, if anything does."""

    treatment: Modification | None
    probability: float
    reason: str


@dataclass(frozen=True)
class WIon:
    """An ion that measures the residue at `position` as I or L, with `log_odds` against the other.

    `mass` is neutral, in Da, and `error` in ppm. It was seen `spectra` times.
    """

    position: int
    residue: str
    log_odds: float
    mass: float
    error: float
    spectra: int

    @property
    def words(self) -> str:
        seen = "once" if self.spectra == 1 else f"{self.spectra:,} times"
        return f"a w ion of {self.mass:.3f} Da ({self.error:+z.1f} ppm, seen {seen})"


@dataclass(frozen=True)
class Candidate:
    """One fill. A method gives either a `probability`, or a `score` made of named `terms`.

    `mass` is on the gap's own scale, `error` is that less the gap's mass in Da, and `support`
    counts the distinct homologs that hold the fill between the gap's flanks. With a `mass_slip`,
    the fill fits only if the gap's mass is off in that way. `w_ions` measure some of its I and L;
    `open_leucines` are the places of those that no homolog holds either.
    """

    sequence: str
    mass: float
    error: float | None = None
    support: int = 0
    probability: float | None = None
    residue_probabilities: tuple[float, ...] = ()
    sources: tuple[ResidueSource, ...] = ()
    modifications: tuple[PlacedModification, ...] = ()
    reads: int = 0
    spectra: int = 0
    score: float | None = None
    terms: tuple[tuple[str, float], ...] = ()
    mass_slip: MassSlip | None = None
    w_ions: tuple[WIon, ...] = ()
    open_leucines: tuple[int, ...] = ()

    def w_ion_at(self, place: int) -> WIon | None:
        return next((ion for ion in self.w_ions if ion.position == place), None)


@dataclass(frozen=True)
class HomologRow:
    """A homolog as it lies under a gap, with dashes where it has no residue."""

    name: str
    identity: float
    weight: float
    left: str
    fill: str
    right: str


@dataclass(frozen=True)
class Hint:
    """Another reading of a gap's mass that fits far better: a `mass` or a `chemistry` to try."""

    message: str
    mass: float | None = None
    chemistry: Chemistry | None = None


@dataclass(frozen=True)
class GapResult:
    """A gap's fills, best first. `note` says why there are none, or why they are guesses.

    `remainder` is the probability of "something else". `left` and `right` are the scaffold's
    residues above the flanks of `homologs`.
    """

    candidates: tuple[Candidate, ...] = ()
    remainder: float | None = None
    guess: bool = False
    note: str = ""
    hints: tuple[Hint, ...] = ()
    homologs: tuple[HomologRow, ...] = ()
    left: str = ""
    right: str = ""


# Set by hand: from this probability a fill counts as sure, and as one to order a gene from.
SURE = 0.9
# Set by hand: the least probability at which a correction is shown.
SUGGESTED_FROM = 0.6


@dataclass(frozen=True)
class Correction:
    """A suggestion to write the known residues from `start` to before `stop` as `replacement`."""

    start: int
    stop: int
    replacement: str
    probability: float
    reason: str


@dataclass(frozen=True)
class ScaffoldResult:
    """A scaffold's results, one a gap. `conservation`, from 0 to 1, has a value a known residue."""

    scaffold: Scaffold
    gaps: tuple[GapResult, ...]
    conservation: tuple[float, ...] = ()

    @property
    def first_sequences(self) -> list[str]:
        """The best fill of each gap, or nothing where it has none."""
        return [gap.candidates[0].sequence if gap.candidates else "" for gap in self.gaps]


def check_fill(typed: str) -> str:
    """A typed fill in upper case, without spaces.

    >>> check_fill(" asq")
    'ASQ'
    """
    fill = "".join(typed.upper().split())
    if strange := next((letter for letter in fill if letter not in ALPHABET), None):
        raise InputError(f"{strange!r} is not one of the 20 residues. Type one-letter codes.")
    if not fill:
        raise InputError("Type at least one residue.")
    if len(fill) > LONGEST_FILL:
        raise LimitError("The fill", LONGEST_FILL, "residues")
    return fill


class Filler(Protocol):
    """A method of filling gaps: built once from homologs and settings, then asked about scaffolds.

    Its class says whether its fills have probabilities or only scores, whether it uses reads and
    spectra, and whether it must be trained first, and so is costly to build.
    """

    gives_probabilities: bool
    uses_evidence: bool
    needs_training: bool

    def for_sample(self, sample: "SampleChemistry") -> "Filler":
        """The same filler, for the scaffolds of a sample whose chemistry has been worked out."""

    def fill(self, scaffold: Scaffold, progress: Progress = UNWATCHED) -> ScaffoldResult: ...

    def rate(self, scaffold: Scaffold, gap_index: int, sequence: str) -> Candidate:
        """A fill that the user typed, with figures that compare with those of `fill`."""
