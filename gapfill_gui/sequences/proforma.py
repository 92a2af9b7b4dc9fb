"""Scaffolds written as text."""

from collections.abc import Iterable

from gapfill_gui.sequences.gap_text import write_mass
from gapfill_gui.sequences.types import Gap, Scaffold

_Span = tuple[int, int]


def write_scaffold(scaffold: Scaffold) -> str:
    """Text that `parse_scaffold` reads back as the same scaffold.

    It is ProForma 2.0, but for `X{3,8}` and `X{?}`, which that standard cannot say.

    >>> from gapfill_gui.sequences.notation import parse_scaffold
    >>> write_scaffold(parse_scaffold("M(+15.99)QIF---LTGK{420,18 Da}EVE"))
    'M[Oxidation]QIFXXXLTGKX[+420.18]EVE'
    """
    cells = [*scaffold.residues, ""]
    ends = {"N": "", "C": ""}
    stretches: dict[_Span, str] = {}
    for placed in scaffold.modifications:
        span = placed.position - placed.reach[0], placed.position + placed.reach[1] + 1
        spelling = f"[{placed.modification.name}]"
        if placed.terminus:
            ends[placed.terminus] += spelling
        elif any(placed.reach) and _can_enclose(scaffold, span, stretches):
            stretches[span] = stretches.get(span, "") + spelling
        else:
            cells[placed.position] += spelling
    for (start, stop), spelling in stretches.items():
        cells[start] = f"({cells[start]}"
        cells[stop - 1] += f"){spelling}"
    for start, stop in scaffold.unordered:
        cells[start] = f"(?{cells[start]}"
        cells[stop - 1] += ")"
    for gap in reversed(scaffold.gaps):
        cells[gap.position] = _gap_notation(gap) + cells[gap.position]
    return "-".join(part for part in (ends["N"], "".join(cells), ends["C"]) if part)


def _can_enclose(scaffold: Scaffold, span: _Span, others: Iterable[_Span]) -> bool:
    """Whether brackets fit round a stretch. An edit may have cut it, or opened a gap in it."""
    start, stop = span
    groups = [*scaffold.unordered, *(other for other in others if other != span)]
    return (
        0 <= start < stop <= len(scaffold.residues)
        and not any(start < gap.position < stop for gap in scaffold.gaps)
        and not any(start < end and begin < stop for begin, end in groups)
    )


def _gap_notation(gap: Gap) -> str:
    mass = f"[+{write_mass(gap.mass)}]" if gap.mass else ""
    if gap.length:
        return f"({'X' * gap.length}){mass}" if mass else "X" * gap.length
    if gap.lengths:
        return f"X{{{gap.lengths[0]},{gap.lengths[1]}}}{mass}"
    return f"X{mass}" if mass else "X{?}"
