"""The places where homologs are looked for."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.types import Record, Scaffold

if TYPE_CHECKING:
    from gapfill_gui.homologs.hits import Hit

# In place of a path, this asks for UniProt's download.
SWISSPROT = "swissprot"


class HomologSource(Protocol):
    """`name` is for the user; `database` tells its hits from others' in a project.

    `residues` is its size, for E-values, if that is known.
    """

    name: str
    database: str
    residues: int | None

    def search(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list["Hit"]]:
        """Each scaffold's hits in turn, best first."""

    def homologs(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list[Record]]:
        """The hits' proteins alone, which may be quicker."""


def database_file(given: Path, progress: Progress) -> Path:
    """The file that `--database` stands for. Swiss-Prot is downloaded the first time."""
    if str(given) != SWISSPROT or given.is_file():
        return given
    from gapfill_gui.homologs.swissprot import download_swissprot, swissprot_path

    return swissprot_path() if swissprot_path().is_file() else download_swissprot(progress)


class LocalSource:
    """A FASTA file on this computer. Making one indexes the file, if it needs that."""

    def __init__(self, path: Path, progress: Progress) -> None:
        from gapfill_gui.homologs.database import open_database

        self.index = open_database(database_file(path, progress), progress)
        self.name, self.database = self.index.path.name, str(self.index.path.absolute())
        self.residues: int | None = self.index.residues

    def search(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list["Hit"]]:
        from gapfill_gui.homologs.search import search

        return (search(self.index, each, progress) for each in self._each(scaffolds, progress))

    def homologs(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list[Record]]:
        from gapfill_gui.homologs.search import homologs_in

        return (homologs_in(self.index, each, progress) for each in self._each(scaffolds, progress))

    def _each(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[Scaffold]:
        for done, scaffold in enumerate(scaffolds):
            progress.report(done, len(scaffolds), f"Searching {self.name}")
            yield scaffold


class NcbiSource:
    """NCBI's BLAST service. `note` hears exactly what is sent, before it is."""

    name = database = "NCBI"
    residues: int | None = None

    def __init__(self, note: Callable[[str], object] = lambda _: None) -> None:
        self._note = note

    def search(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list["Hit"]]:
        from gapfill_gui.homologs.hits import hits_among
        from gapfill_gui.homologs.ncbi import blast_at_ncbi, query_text

        query = query_text(scaffolds)
        self._note(f"Sending to NCBI:\n{query.rstrip()}")
        records = blast_at_ncbi(query, progress)
        for scaffold in scaffolds:
            yield hits_among(scaffold, records, progress)

    def homologs(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[list[Record]]:
        return ([hit.record for hit in hits] for hits in self.search(scaffolds, progress))
