"""The rows of a classification, and their table."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from gapfill_gui.cath.names import Depth, example_domain, label, level
from gapfill_gui.cath.types import Guess
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.structures.types import Chain, Domain


class Status(StrEnum):
    """What became of a row. Projects store these values, and tables show them."""

    OK = "ok"
    UNCERTAIN = "uncertain"
    TOO_SHORT = "too short"
    DISORDERED = "disordered"
    SKIPPED = "skipped"
    FAILED = "failed"
    # Only ever shown or exported: the row itself keeps its answer, in case the settings go back.
    OUT_OF_DATE = "out of date"


@dataclass(frozen=True, slots=True)
class DomainRow:
    """A domain, or a chain or file that gave none and why.

    `number` counts a chain's domains from 1. `sequence` is the whole chain's, so that a row can be
    shown and exported without its file. `chain` is None where the whole file failed.
    `reason` says why a row was skipped or failed. `topology` and `superfamily` are None unless
    sure; read them through `levels`, which also gives the topology that a superfamily implies.
    `signature` is that of a structure's file, as it was classified. `protein` is what the
    file's header calls the chain.
    `boundary_probability` is None unless GapFill chose the boundaries.
    """

    source: SourceFile
    chain: str | None
    status: Status
    number: int | None = None
    domain: Domain | None = None
    residues: str = ""
    architectures: tuple[Guess, ...] = ()
    superfamily: Guess | None = None
    method: str = ""
    plddt: float | None = None
    note: str = ""
    sequence: str = ""
    from_structure: bool = False
    edited: bool = False
    reason: str = ""
    topology: Guess | None = None
    signature: str = ""
    protein: str = ""
    boundary_probability: float | None = None

    @property
    def levels(self) -> dict[Depth, Guess]:
        """The best architecture, then each deeper level that is sure.

        >>> row = DomainRow(SourceFile("a.pdb"), "B", Status.OK, superfamily=("2.60.40.10", 0.9))
        >>> row.levels[Depth.TOPOLOGY]
        ('2.60.40', 0.9)
        """
        topology = self.topology
        if self.superfamily and not topology:
            code, probability = self.superfamily
            topology = level(code, Depth.TOPOLOGY), probability
        guesses = {
            Depth.ARCHITECTURE: self.architectures[0] if self.architectures else None,
            Depth.TOPOLOGY: topology,
            Depth.SUPERFAMILY: self.superfamily,
        }
        return {depth: guess for depth, guess in guesses.items() if guess}

    @property
    def deepest_sure(self) -> Guess | None:
        """The superfamily, or else the topology, or None if neither is sure."""
        return self.superfamily or self.topology

    @property
    def example_domain(self) -> str:
        """CATH's example of the superfamily, if that is sure."""
        return example_domain(self.superfamily[0]) if self.superfamily else ""

    @property
    def status_text(self) -> str:
        """The status as the table gives it, with its reason.

        >>> DomainRow(SourceFile("a.pdb"), "B", Status.SKIPPED, reason="DNA").status_text
        'skipped: DNA'
        """
        return f"{self.status}: {self.reason}" if self.reason else str(self.status)


def spell_residues(chain: Chain, domain: Domain) -> str:
    """Author numbers in a form that no spreadsheet takes for a date.

    >>> spell_residues(Chain("", "ACDE", numbers=("-1", "0", "1", "1A")), Domain(((0, 1), (2, 4))))
    '_:-1..-1,1..1A'
    """
    spans = ",".join(f"{first}..{last}" for first, last in chain.ranges(domain))
    return f"{chain.name or '_'}:{spans}"


# New columns go after `note`, so that scripts which read by position keep working.
COLUMNS = (
    Column("file", "File"),
    Column("chain", "Chain", tooltip="The chain of a structure, or the name of a sequence"),
    Column("domain", "Domain", "d", "Counts from 1 along the chain"),
    Column("residues", "Residues", tooltip="First and last residue of each part, as in the file"),
    Column("architecture", "Architecture", tooltip="The likeliest CATH architecture"),
    Column("probability", "Probability", ".3f", "The chance that the architecture is right"),
    Column("status", "Status"),
    Column("length", "Length", "d", "Residues in the domain"),
    Column("plddt", "pLDDT", ".1f", "The predictor's mean confidence in the domain, 0 to 100"),
    Column("second", "Second choice"),
    Column("second_probability", "Its probability", ".3f"),
    Column("third", "Third choice"),
    Column("third_probability", "Its probability", ".3f"),
    Column("superfamily", "Superfamily", tooltip="Given only where it is likely to be right"),
    Column("superfamily_probability", "Its probability", ".3f"),
    Column("method", "Method", tooltip="What the architecture was told from"),
    Column("note", "Note"),
    Column("topology", "Topology", tooltip="The fold. Given only where it is likely to be right"),
    Column("topology_probability", "Its probability", ".3f"),
    Column("example_domain", "Example", tooltip="CATH's example domain of the superfamily"),
    Column(
        "boundary_probability",
        "Boundaries",
        ".3f",
        "The chance that these residues overlap a true domain by 80% or more",
    ),
    Column("protein", "Protein", tooltip="Its name in the file's header"),
)


def _guess_cells(guess: Guess | None) -> tuple[Cell, Cell]:
    if guess is None:
        return None, None
    code, probability = guess
    return label(code), probability


def cells(row: DomainRow) -> tuple[Cell, ...]:
    """The row's value for each of `COLUMNS`."""
    best, second, third = (*row.architectures, None, None, None)[:3]
    notes = ["boundaries edited", row.note] if row.edited else [row.note]
    return (
        row.source.label,
        "_" if row.chain == "" else row.chain,
        row.number,
        row.residues or None,
        *_guess_cells(best),
        row.status_text,
        len(row.domain) if row.domain else None,
        row.plddt,
        *_guess_cells(second),
        *_guess_cells(third),
        *_guess_cells(row.superfamily),
        row.method or None,
        "; ".join(filter(None, notes)) or None,
        *_guess_cells(row.levels.get(Depth.TOPOLOGY)),
        row.example_domain or None,
        row.boundary_probability,
        row.protein or None,
    )


def domain_table(rows: Iterable[DomainRow]) -> Table:
    """The table of domains. From a list it can be read again; any other iterable is streamed."""
    values = map(cells, rows)
    return Table(COLUMNS, list(values) if isinstance(rows, list | tuple) else values)
