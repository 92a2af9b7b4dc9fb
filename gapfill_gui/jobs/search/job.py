"""Finding homologs: the one job behind the window, the command line and the API."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gapfill_gui.common.progress import Progress
from gapfill_gui.jobs.fill.inputs import HomologFile, check_homolog_count
from gapfill_gui.jobs.search.sources import HomologSource, LocalSource, NcbiSource
from gapfill_gui.sequences.limits import MAX_RECORDS
from gapfill_gui.sequences.types import Record, Scaffold

_MOST_NAMES = 5


@dataclass(frozen=True)
class Found:
    """A search's hits as homologs, and the names of the scaffolds that have none."""

    file: HomologFile
    source: str
    unmatched: tuple[str, ...]

    def words(self, held: Sequence[HomologFile]) -> str:
        """What was found, less what the user has dropped from the `held` hits of this database."""
        if not self.file.records:
            return f"No homolog was found in {self.source}."
        earlier = (file for file in held if file.database == self.file.database)
        dropped = {name for file in earlier for name in file.dropped}
        count = sum(record.name not in dropped for record in self.file.records)
        words = f"Found {count:,} {'homolog' if count == 1 else 'homologs'} in {self.source}"
        if left_out := len(self.file.records) - count:
            words += f" besides {left_out:,} that you dropped"
        return f"{words}, but none of {_named(self.unmatched)}." if self.unmatched else f"{words}."


def chosen_sources(
    database: Path | None, ncbi: bool, progress: Progress, note: Callable[[str], object]
) -> Iterator[HomologSource]:
    """Those that the flags or keywords of the same names ask for."""
    if database:
        yield LocalSource(database, progress)
    if ncbi:
        yield NcbiSource(note)


def find_homologs(
    source: HomologSource, scaffolds: Sequence[Scaffold], progress: Progress
) -> Found:
    """The hits of all the scaffolds together. Raises `LimitError` if they are too many."""
    records: dict[Record, None] = {}
    unmatched = []

    def file() -> HomologFile:
        return HomologFile(f"Hits in {source.name}", tuple(records), database=source.database)

    for scaffold, hits in zip(scaffolds, source.homologs(scaffolds, progress), strict=True):
        records.update(dict.fromkeys(hits))
        if not hits:
            unmatched.append(scaffold.name)
        if len(records) > MAX_RECORDS:
            check_homolog_count([file()])
    return Found(file(), source.name, tuple(unmatched))


def unmatched_words(
    files: Sequence[HomologFile], scaffolds: Sequence[Scaffold], progress: Progress
) -> str:
    """A warning about the user's files of homologs that match none of the scaffolds, if any."""
    from gapfill_gui.homologs.hits import matches_none

    own = (file for file in files if not file.database)
    names = [file.name for file in own if matches_none(scaffolds, file.records, progress)]
    if not names:
        return ""
    return f"No homolog in {_named(names)} matches a scaffold. Are they of another protein?"


def _named(names: Sequence[str]) -> str:
    """
    >>> _named(["light", "heavy"]), _named(list("abcdefg"))
    ('light, heavy', 'a, b, c, d, e and 2 more')
    """
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
