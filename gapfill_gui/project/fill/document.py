"""Everything that the Fill gaps workspace holds, as an immutable snapshot."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.fillers import METHODS, FillSettings
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile, ReadFile
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS
from gapfill_gui.sequences.types import Record, Scaffold

# The project file looks for these again if they have moved.
_LINKED = "linked_files"


@dataclass(frozen=True)
class ScaffoldFile:
    """Scaffolds as they were read, before any edit."""

    path: str
    scaffolds: tuple[Scaffold, ...]


@dataclass(frozen=True)
class FillDocument:
    entries: tuple[ScaffoldEntry, ...] = ()
    inputs: FillInputs = field(default_factory=FillInputs)
    scaffold_files: tuple[ScaffoldFile, ...] = ()
    reference_paths: tuple[str, ...] = ()

    @property
    def scaffolds(self) -> tuple[Scaffold, ...]:
        return tuple(entry.scaffold for entry in self.entries)

    @property
    def homologs(self) -> list[Record]:
        return self.inputs.records

    @property
    def settings(self) -> FillSettings:
        return self.inputs.settings

    @property
    def is_empty(self) -> bool:
        return not (
            self.entries or self.inputs.homologs or self.inputs.reads or self.inputs.spectra
        )

    def paths(self) -> list[Path]:
        """The files that it was read from."""
        inputs = self.inputs
        names = [
            *(file.path for file in self.scaffold_files),
            *(file.path for file in inputs.homologs),
            *(file.path for file in inputs.reads),
            *inputs.spectra,
            *self.reference_paths,
            self.settings.model,
        ]
        return [Path(name) for name in names if name]

    def with_entry(self, index: int, *entries: ScaffoldEntry) -> "FillDocument":
        """With one entry replaced or, if none is given, removed."""
        return replace(self, entries=(*self.entries[:index], *entries, *self.entries[index + 1 :]))

    def with_inputs(self, **changes: Any) -> "FillDocument":
        return replace(self, inputs=replace(self.inputs, **changes))

    def with_settings(self, **changes: Any) -> "FillDocument":
        return self.with_inputs(settings=replace(self.settings, **changes))

    def with_scaffolds(self, scaffolds: Iterable[Scaffold], path: str = "") -> "FillDocument":
        """Adds those that are not open already, numbering any whose name is taken."""
        file = ScaffoldFile(path, tuple(scaffolds))
        named = {entry.scaffold.name: entry for entry in self.entries}
        for scaffold in file.scaffolds:
            if scaffold.name in named and named[scaffold.name].scaffold == scaffold:
                continue
            names = (f"{scaffold.name}_{n}" if n > 1 else scaffold.name for n in count(1))
            name = next(name for name in names if name not in named)
            named[name] = ScaffoldEntry.of(replace(scaffold, name=name))
        files = (*_others(self.scaffold_files, file), file) if path else self.scaffold_files
        return replace(self, entries=tuple(named.values()), scaffold_files=files)

    def without_files(self, paths: Collection[str]) -> "FillDocument":
        """Without the homologs from these files, and the scaffolds that still bear their names."""
        leaving = [file for file in self.scaffold_files if file.path in paths]
        names = {scaffold.name for file in leaving for scaffold in file.scaffolds}
        return replace(
            self.with_inputs(
                homologs=tuple(f for f in self.inputs.homologs if f.path not in paths)
            ),
            entries=tuple(entry for entry in self.entries if entry.scaffold.name not in names),
            scaffold_files=tuple(file for file in self.scaffold_files if file not in leaving),
        )

    def with_homologs(self, file: HomologFile) -> "FillDocument":
        return self.with_inputs(homologs=(*_others(self.inputs.homologs, file), file))

    def with_reads(self, file: ReadFile) -> "FillDocument":
        return self.with_inputs(reads=(*_others(self.inputs.reads, file), file))

    def with_spectra(self, path: str) -> "FillDocument":
        return self.with_inputs(spectra=tuple(dict.fromkeys((*self.inputs.spectra, path))))


def _others(files: Iterable[Any], new: ScaffoldFile | HomologFile | ReadFile) -> list[Any]:
    """A file that is opened again takes its own place, so that it does not count twice."""
    return [file for file in files if file != new and not (new.path and file.path == new.path)]


def to_json(document: FillDocument) -> dict[str, Any]:
    import msgspec

    model = document.settings.model
    return {
        # A filler's figures may be numpy's scalars.
        **msgspec.to_builtins(document, enc_hook=lambda scalar: scalar.item()),
        _LINKED: [*document.inputs.spectra, *([model] if model else [])],
    }


def _is_sound(entry: ScaffoldEntry) -> bool:
    scaffold, size = entry.scaffold, len(entry.scaffold.residues)
    gaps = [gap.position for gap in scaffold.gaps]
    places = [each.position for each in scaffold.modifications]
    places += [each.position for each in entry.corrected]
    letters = scaffold.residues + "".join(fill.sequence for fill in entry.fills if fill)
    return (
        set(letters) <= MONOISOTOPIC_MASS.keys()
        and gaps == sorted({position for position in gaps if 0 <= position <= size})
        and all(0 <= position < size for position in places)
    )


def from_json(stored: dict[str, Any]) -> FillDocument:
    """Raises `KeyError` or `ValueError` if `stored` is no document."""
    import msgspec

    document = msgspec.convert(stored, FillDocument)
    linked = msgspec.convert(stored[_LINKED], tuple[str, ...])
    if document.settings.method not in METHODS or not all(map(_is_sound, document.entries)):
        raise ValueError("it holds what no release could have written")
    if document.settings.model:
        document = document.with_settings(model=linked[-1] if linked else None)
    return document.with_inputs(spectra=linked[: len(document.inputs.spectra)])
