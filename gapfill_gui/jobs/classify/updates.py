"""Bringing a classification up to date, and merging the new results with the user's edits.

`catch_up` computes from a snapshot, so that it can run on a worker while the user goes on editing.
`ChainList.receive` then decides which of its results still apply.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gapfill_gui.common.parallel.batches import AUTOMATIC, Batching
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.chains import (
    ChainKey,
    ChainResult,
    Setup,
    by_chain,
    items_of,
    key_of,
)
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, Item, Sequences
from gapfill_gui.jobs.classify.job import classify, reclassify
from gapfill_gui.jobs.classify.rows import DomainRow, Status

# Chains to put in place of others; None removes one.
Changes = Mapping[ChainKey, ChainResult | None]


class Arrival(NamedTuple):
    """The chains of one input. `item` is None where they only bring old chains up to date."""

    item: Item | None
    chains: list[ChainResult]


def source_of(item: Item) -> SourceFile:
    return item if isinstance(item, SourceFile) else item.source


def sources_of(chains: Iterable[ChainResult], waiting: Iterable[Item]) -> list[SourceFile]:
    """Each file once, in order."""
    found = [chain.first.source for chain in chains]
    return list(dict.fromkeys([*found, *map(source_of, waiting)]))


def _titles(sources: Sequence[SourceFile]) -> dict[SourceFile, str]:
    """Short names. Predictors give every job's model the same; its folder then tells them apart."""
    names = [source.name for source in sources]
    uses = Counter(names)
    return {
        source: name if uses[name] == 1 else "/".join(Path(source.label).parts[-2:])
        for source, name in zip(sources, names, strict=True)
    }


def catch_up(
    chains: Sequence[ChainResult],
    waiting: Sequence[Item],
    setup: Setup,
    progress: Progress = UNWATCHED,
    batching: Batching = AUTOMATIC,
) -> Iterator[Arrival]:
    """Classify what is waiting, then what is out of date. Edited boundaries are kept."""
    stale = (chain for chain in chains if not (chain.orphaned or setup.is_current(chain)))
    items = (*waiting, *items_of(stale))
    if not items:
        return
    edited = {chain.key: chain.domains for chain in chains if chain.first.edited}
    titles = _titles(sources_of(chains, waiting))

    def result(rows: Sequence[DomainRow]) -> ChainResult:
        first = rows[0]
        if domains := edited.get(key_of(first)):
            rows = reclassify(first, domains, setup.settings)
        return ChainResult(tuple(rows), titles[first.source], setup.basis(first.from_structure))

    batch = classify(ClassifyInputs(items), setup.settings, progress, batching)
    for index, rows in enumerate(batch):
        item = waiting[index] if index < len(waiting) else None
        yield Arrival(item, [result(group) for group in by_chain(rows)])


class ChainList:
    """The chains of a classification in the table's order, and the inputs that are `waiting`.

    A removed chain keeps its place, so that Undo can put it back there. `out_of_date` has the keys
    of those that other settings gave, and of the orphaned.
    """

    def __init__(
        self, chains: Iterable[ChainResult], waiting: Iterable[Item], setup: Setup
    ) -> None:
        self.setup = setup
        self.waiting = dict.fromkeys(waiting)
        self.out_of_date: set[ChainKey] = set()
        self._chains: dict[ChainKey, ChainResult | None] = {}
        self._keys_by_file: dict[SourceFile, list[ChainKey]] = defaultdict(list)
        self.apply({chain.key: chain for chain in chains})

    def __iter__(self) -> Iterator[ChainResult]:
        return filter(None, self._chains.values())

    def get(self, key: ChainKey) -> ChainResult | None:
        return self._chains.get(key)

    def count_waiting(self) -> int:
        """Files and sequences."""
        return sum(len(item.records) if isinstance(item, Sequences) else 1 for item in self.waiting)

    def for_export(self, rows: Iterable[DomainRow]) -> list[DomainRow]:
        """These rows, with any that are out of date saying so."""
        stale = self.out_of_date
        return [
            replace(row, status=Status.OUT_OF_DATE) if stale and key_of(row) in stale else row
            for row in rows
        ]

    def set_setup(self, setup: Setup) -> set[ChainKey]:
        """Returns the chains that this puts out of date, or makes current again."""
        self.setup, before = setup, self.out_of_date
        self.out_of_date = {chain.key for chain in self if not setup.is_current(chain)}
        return before ^ self.out_of_date

    def apply(self, changes: Changes) -> None:
        for key, chain in changes.items():
            if key not in self._chains:
                source, _, _ = key
                self._keys_by_file[source].append(key)
            self._chains[key] = chain
            if chain and not self.setup.is_current(chain):
                self.out_of_date.add(key)
            else:
                self.out_of_date.discard(key)

    def enqueue(self, items: Sequence[Item]) -> Changes:
        """Add inputs. A sequence file that comes again loses the rows that it no longer holds."""
        sequences = [item for item in items if isinstance(item, Sequences)]
        known = {item.source for item in sequences} & self._keys_by_file.keys()
        # Sequences from no file have a label for a path, and add to those under that label.
        again = {source for source in known if Path(source.path).is_absolute()}
        held = {
            (item.source, *record)
            for item in sequences
            if item.source in again
            for record in item.records
        }
        self.waiting |= dict.fromkeys(items)
        earlier = (key for source in again for key in self._keys_by_file[source])
        changes: Changes = {key: self._left_behind(key) for key in earlier if key not in held}
        self.apply(changes)
        return changes

    def receive(self, arrivals: Iterable[Arrival]) -> Changes:
        """Take in results. A chain that was removed or edited while they were computed stays so."""
        changes: dict[ChainKey, ChainResult | None] = {}
        for item, chains in arrivals:
            if item is None:
                changes |= {chain.key: chain for chain in chains if chain.key in self.out_of_date}
                continue
            self.waiting.pop(item, None)
            if isinstance(item, SourceFile):
                # The file may have lost chains since it was last read.
                changes |= {key: self._left_behind(key) for key in self._keys_by_file.get(item, ())}
            for chain in chains:
                old = self.get(chain.key)
                edited_since = old and old.first.edited and old.domains != chain.domains
                changes[chain.key] = old if edited_since else chain
        self.apply(changes)
        return changes

    def _left_behind(self, key: ChainKey) -> ChainResult | None:
        """What stays of a chain that its file no longer gives: edits are never dropped."""
        chain = self.get(key)
        return replace(chain, orphaned=True) if chain and chain.first.edited else None
