"""`gapfill_gui.search`: what `gapfill search` does, from Python."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gapfill_gui.api.given import PathOrText, is_project, path_or_text
from gapfill_gui.common.errors import InputError, OptionError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.sequences.writing import FASTA_WIDTH, FastaEntry, fasta_text
from gapfill_gui.jobs.exports.hits import HIT_COLUMNS, hit_rows, note_row
from gapfill_gui.jobs.exports.outputs import check_outputs
from gapfill_gui.jobs.fill.inputs import ScaffoldFile
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, RefusedScaffold, Role, read_input
from gapfill_gui.jobs.search.job import chosen_sources
from gapfill_gui.sequences.types import Record, Scaffold


class SearchRun:
    """One call of `gapfill search` or of `search()`. `note` hears what the user should know."""

    def __init__(
        self,
        source: Path | str,
        database: Path | None,
        ncbi: bool,
        outputs: Sequence[Path | None],
        progress: Progress,
        note: Callable[[str], object],
    ) -> None:
        if not (database or ncbi):
            raise OptionError("database", "Name a protein FASTA file to search, or swissprot.")
        self._progress, self._note = progress, note
        self._refused: Sequence[RefusedScaffold] = ()
        self._scaffolds, read = self._read(source)
        check_outputs(
            outputs, [path for path in (source, database, *read) if isinstance(path, Path)]
        )
        self._sources = list(chosen_sources(database, ncbi, progress, note))
        # The distinct hits so far, of all the scaffolds.
        self.homologs: dict[Record, None] = {}

    def rows(self) -> Iterator[Sequence[Cell]]:
        """Search for each scaffold in turn."""
        searches = [source.search(self._scaffolds, self._progress) for source in self._sources]
        for scaffold, *found in zip(self._scaffolds, *searches, strict=True):
            for source, hits in zip(self._sources, found, strict=True):
                self.homologs.update(dict.fromkeys(hit.record for hit in hits))
                yield from hit_rows(scaffold, hits, source.name, source.residues)
            reached = {index for hits in found for hit in hits for index in hit.gaps}
            bare = [str(index + 1) for index in range(len(scaffold.gaps)) if index not in reached]
            if not any(found):
                self._note(f"{scaffold.name}: no homolog was found.")
            elif bare:
                self._note(f"{scaffold.name}: no hit reaches gap {', '.join(bare)}.")
        for refused in self._refused:
            yield note_row(refused.name, None, refused.reason)

    def write_fasta(self, path: Path) -> None:
        entries = (FastaEntry(r.name, r.residues, r.description) for r in self.homologs)
        with replacing(path) as scratch:
            scratch.write_text(fasta_text(entries, FASTA_WIDTH), encoding="utf-8")

    def _read(self, source: Path | str) -> tuple[Sequence[Scaffold], list[Path]]:
        """The scaffolds and, of a project, the files that it was made from."""
        if isinstance(source, Path) and is_project(source):
            from gapfill_gui.project.opening import open_project

            project = open_project(source, (), self._progress)
            if not project.fill or not project.fill.entries:
                raise InputError(f"{source.name} holds no scaffold.")
            return project.fill.scaffolds, list(project.paths())
        content = read_input(GivenInput.of(Role.SCAFFOLDS, source), InputCache(), self._progress)
        assert isinstance(content.file, ScaffoldFile)
        for note in content.notes:
            self._note(note)
        self._refused = content.refused
        return content.file.scaffolds, []


class SearchResult:
    """The hits of some scaffolds.

    `sequences` has each hit's residues by name. `notes` are the lines that the command writes to
    standard error.
    """

    def __init__(self, table: Table, homologs: Sequence[Record], notes: list[str]) -> None:
        self._table, self.notes = table, notes
        self.sequences = {record.name: record.residues for record in homologs}

    def records(self) -> list[dict[str, Cell]]:
        """The rows of the hits table, as dictionaries by column name."""
        return self._table.records()

    def __repr__(self) -> str:
        return f"<SearchResult homologs={len(self.sequences)} notes={len(self.notes)}>"


def search(
    scaffolds: PathOrText,
    *,
    database: str | os.PathLike[str] | None = None,
    ncbi: bool = False,
    output: str | os.PathLike[str] | None = None,
    fasta: str | os.PathLike[str] | None = None,
    separator: str | None = None,
) -> SearchResult:
    """Find the homologs of some scaffolds in a protein FASTA file, which is indexed once.

    `scaffolds` is the path of a file or a project, or the scaffolds' text. The keywords are the
    flags of `gapfill search`: `ncbi=True` sends the residues to NCBI. Raises `InputError` for input
    that cannot be used.
    """
    if ncbi not in (True, False):
        raise OptionError("ncbi", f"Give True or False, not {ncbi!r}.")
    if separator and separator not in SEPARATORS:
        raise OptionError("separator", f"Choose one of {', '.join(SEPARATORS)}.")
    database, output, fasta = (
        Path(path).expanduser() if path else None for path in (database, output, fasta)
    )
    notes: list[str] = []
    source = path_or_text(scaffolds)
    run = SearchRun(source, database, ncbi, [output, fasta], UNWATCHED, notes.append)
    table = Table(HIT_COLUMNS, list(run.rows()))
    if output:
        write_table(table, output, separator=SEPARATORS.get(separator or ""))
    if fasta:
        run.write_fasta(fasta)
    return SearchResult(table, list(run.homologs), notes)
