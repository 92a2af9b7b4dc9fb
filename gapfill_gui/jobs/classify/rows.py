"""The rows of a classification, and their table."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from gapfill_gui.cath.names import label
from gapfill_gui.cath.types import Guess
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.structures.types import Chain, Domain

OK = "ok"
UNCERTAIN = "uncertain"
TOO_SHORT = "too short"
DISORDERED = "disordered"
# These two are followed by the reason.
SKIPPED = "skipped: "
FAILED = "failed: "


@dataclass(frozen=True, slots=True)
class DomainRow:
    """A domain, or a chain or file that gave none and why.

    `number` counts a chain's domains from 1. `sequence` is the whole chain's, so that a row can be
    shown and exported without its file. `chain` is None where the whole file failed.
    """

    source: SourceFile
    chain: str | None
    status: str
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

    def to_json(self) -> dict[str, Any]:
        data = {field.name: getattr(self, field.name) for field in fields(self)}
        data["source"] = [self.source.path, self.source.member]
        data["domain"] = self.domain.spans if self.domain else None
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        spans, family = data["domain"], data["superfamily"]
        typed: dict[str, Any] = {
            "source": SourceFile(*map(str, data["source"])),
            "domain": Domain(tuple((int(a), int(b)) for a, b in spans)) if spans else None,
            "architectures": tuple((str(code), float(p)) for code, p in data["architectures"]),
            "superfamily": (str(family[0]), float(family[1])) if family else None,
        }
        return cls(**data | typed)


def spell_residues(chain: Chain, domain: Domain) -> str:
    """Author numbers in a form that no spreadsheet takes for a date.

    >>> spell_residues(Chain("", "ACDE", numbers=("-1", "0", "1", "1A")), Domain(((0, 1), (2, 4))))
    '_:-1..-1,1..1A'
    """
    spans = ",".join(f"{first}..{last}" for first, last in chain.ranges(domain))
    return f"{chain.name or '_'}:{spans}"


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
)


def cells(row: DomainRow) -> tuple[Cell, ...]:
    """The row's value for each of `COLUMNS`."""
    guesses = [*(*row.architectures, None, None, None)[:3], row.superfamily]
    named = [cell for g in guesses for cell in ((label(g[0]), g[1]) if g else (None, None))]
    return (
        row.source.label,
        "_" if row.chain == "" else row.chain,
        row.number,
        row.residues or None,
        *named[:2],
        row.status,
        len(row.domain) if row.domain else None,
        row.plddt,
        *named[2:],
        row.method or None,
        "; ".join(filter(None, ["boundaries edited" * row.edited, row.note])) or None,
    )


def domain_table(rows: Iterable[DomainRow]) -> Table:
    """A list gives a table that can be read again; any other iterable is streamed."""
    values = map(cells, rows)
    return Table(COLUMNS, list(values) if isinstance(rows, list | tuple) else values)
