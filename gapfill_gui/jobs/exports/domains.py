"""Domains as FASTA, as coordinates, and as selections for PyMOL and ChimeraX."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gapfill_gui.cath.names import label
from gapfill_gui.common.colors import SERIES
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.table_files import refuse_overwriting
from gapfill_gui.formats.sequences.writing import FASTA_WIDTH, FastaEntry, fasta_text
from gapfill_gui.formats.structures.files import Structure
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader
from gapfill_gui.formats.structures.writing import (
    coordinate_text,
    domain_model,
    fits_pdb,
    split_number,
)
from gapfill_gui.jobs.classify.job import find_chain, read_again
from gapfill_gui.jobs.classify.rows import DomainRow
from gapfill_gui.structures.types import Chain, Domain


class _Located(NamedTuple):
    name: str
    row: DomainRow
    domain: Domain
    structure: Structure
    chain: Chain


def write_fasta(rows: Sequence[DomainRow], path: Path, progress: Progress = UNWATCHED) -> None:
    """Each domain's sequence. The parts of a discontinuous one are joined."""
    entries = []
    for name, row, domain in _named(rows):
        progress.check()
        residues = "".join(row.sequence[start:stop] for start, stop in domain.spans)
        description = " ".join(f"{row.residues} {_answer(row)}".split())
        entries.append(FastaEntry(name, residues, description))
    if not entries:
        raise InputError("None of these rows is a domain.")
    _write_text(fasta_text(entries, FASTA_WIDTH), rows, path)


def write_coordinates(
    rows: Sequence[DomainRow], path: Path, progress: Progress = UNWATCHED
) -> None:
    """A .zip holds a PDB file for each domain; a .pdb or .cif file holds a model for each."""
    _protect(rows, path)
    models = (
        (found.name, domain_model(found.structure, found.chain, found.domain))
        for found in _locate(rows, progress)
    )
    with replacing(path) as scratch:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, model in models:
                    as_cif = not fits_pdb(model)
                    file = f"{name}.cif" if as_cif else f"{name}.pdb"
                    archive.writestr(file, coordinate_text([model], name, as_cif))
        else:
            as_cif = path.suffix.lower() in (".cif", ".mmcif")
            text = coordinate_text([model for _, model in models], _word(path.stem), as_cif)
            scratch.write_text(text, encoding="utf-8")


def write_pymol(rows: Sequence[DomainRow], path: Path, progress: Progress = UNWATCHED) -> None:
    """A .pml script that opens each file, and names and colours its domains."""
    lines = ["# Domains found by GapFill. In PyMOL: File > Run Script."]
    for index, (source, domains) in enumerate(_by_file(rows, progress), 1):
        model = f"m{index}_{_word(_stem(source))}"
        if source.member:
            lines.append(f"# Unpack {_word(source.member)} and load it as {model}.")
        else:
            file, form = _python_text(_absolute(source)), domains[0][0].structure.atoms.format
            lines.append(f"/cmd.load({file}, '{model}', format='{form}')")
        lines.append(f"color gray80, {model}")
        for found, colour in domains:
            origin = found.structure.origins[found.chain.name]
            numbers = "+".join(
                "-".join(number.replace("-", "\\-") for number in run) for run in _runs(found)
            )
            place = f'chain "{_identifier(origin.chain_id)}"'
            if origin.segment:
                place += f' and segi "{_identifier(origin.segment)}"'
            lines.append(f"# {_word(_answer(found.row), keep=' .()-')}")
            lines.append(
                f"select d_{found.name}, {model} and polymer and {place} and resi {numbers}"
            )
            lines.append(f"color 0x{colour}, d_{found.name}")
    _write_text("\n".join([*lines, "deselect", ""]), rows, path)


def write_chimerax(rows: Sequence[DomainRow], path: Path, progress: Progress = UNWATCHED) -> None:
    """A .cxc script that opens each file, and names and colours its domains."""
    lines = ["# Domains found by GapFill. Open this file in a new ChimeraX session."]
    for index, (source, domains) in enumerate(_by_file(rows, progress), 1):
        file = _absolute(source)
        # ChimeraX has no escape that keeps these characters from ending the command.
        if source.member or re.search(r'["\\;]', file) or not file.isprintable():
            lines.append(f"# Open {_word(source.name, keep='.-')} as model {index}.")
        else:
            form = "pdb" if domains[0][0].structure.atoms.format == "pdb" else "mmcif"
            lines.append(f'open "{file}" format {form} id {index}')
        lines.append(f"color #{index} lightgray")
        for found, colour in domains:
            chain_id = _identifier(found.structure.origins[found.chain.name].chain_id) or "?"
            numbers = ",".join("-".join(run) for run in _runs(found))
            lines.append(f"# {_word(_answer(found.row), keep=' .()-')}")
            lines.append(f"name frozen d_{found.name} #{index}/{chain_id}:{numbers}")
            lines.append(f"color d_{found.name} #{colour}")
    _write_text("\n".join([*lines, ""]), rows, path)


Writer = Callable[[Sequence[DomainRow], Path, Progress], None]
# By the name of the flag, and of the API's keyword.
WRITERS: dict[str, Writer] = {
    "fasta": write_fasta,
    "coordinates": write_coordinates,
    "pymol": write_pymol,
    "chimerax": write_chimerax,
}


def _word(text: str, keep: str = "") -> str:
    """Only characters that no script or file system gives a meaning to."""
    return re.sub(rf"[^A-Za-z0-9{re.escape(keep)}]+", "_", text)


def _identifier(text: str) -> str:
    return _word(text, keep="-")


def _python_text(text: str) -> str:
    """A string literal without the characters at which PyMOL splits a line."""
    plain = re.compile(r"[A-Za-z0-9 ./:_-]")
    return "'" + "".join(c if plain.match(c) else f"\\U{ord(c):08x}" for c in text) + "'"


def _absolute(source: SourceFile) -> str:
    return Path(source.path).absolute().as_posix()


def _stem(source: SourceFile) -> str:
    return Path(source.name.removesuffix(".gz")).stem


def _answer(row: DomainRow) -> str:
    if not row.architectures:
        return row.status_text
    code, probability = row.architectures[0]
    return f"{label(code)} ({probability:.2f})"


def _named(rows: Iterable[DomainRow]) -> Iterator[tuple[str, DomainRow, Domain]]:
    """The rows that are domains, each with a name of its own."""
    uses: dict[str, int] = {}
    for row in rows:
        if row.domain:
            parts = (_stem(row.source) if row.from_structure else "", row.chain, str(row.number))
            name = _word("_".join(filter(None, parts)))
            uses[name.lower()] = count = uses.get(name.lower(), 0) + 1
            yield (f"{name}_copy{count}" if count > 1 else name), row, row.domain


def _locate(rows: Sequence[DomainRow], progress: Progress) -> Iterator[_Located]:
    """The domains of structures, with each file read once however the rows are sorted."""
    files: dict[SourceFile, list[tuple[str, DomainRow, Domain]]] = {}
    for entry in _named(row for row in rows if row.from_structure):
        files.setdefault(entry[1].source, []).append(entry)
    if not files:
        raise InputError("None of these rows is a domain of a structure.")
    with SourceReader() as reader:
        for done, entries in enumerate(files.values()):
            progress.report(done, len(files), "Exporting")
            structure = read_again(reader, [row for _, row, _ in entries])
            for name, row, domain in entries:
                yield _Located(name, row, domain, structure, find_chain(structure, row))


def _by_file(
    rows: Sequence[DomainRow], progress: Progress
) -> Iterator[tuple[SourceFile, list[tuple[_Located, str]]]]:
    for source, group in groupby(_locate(rows, progress), lambda found: found.row.source):
        yield source, [(found, _colour(found.row)) for found in group]


def _colour(row: DomainRow) -> str:
    """As in the window, by the domain's number in its chain."""
    return SERIES[((row.number or 1) - 1) % len(SERIES)].removeprefix("#").upper()


def _runs(found: _Located) -> list[list[str]]:
    """First and last of each run of consecutive numbers, or one number alone.

    Viewers read a range by number, not in file order, so a fusion or an insertion breaks the run.
    """
    runs: list[list[str]] = []
    following = None
    for position in found.domain.positions.tolist():
        number, code = split_number(found.chain.number(position))
        if (number, code) == following:
            runs[-1][1:] = [str(number)]
        else:
            runs.append([f"{number}{_word(code)}"])
        following = None if code else (number + 1, "")
    return runs


def _protect(rows: Sequence[DomainRow], path: Path) -> None:
    refuse_overwriting(path, map(Path, {row.source.path for row in rows}))


def _write_text(text: str, rows: Sequence[DomainRow], path: Path) -> None:
    _protect(rows, path)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")
