"""Everything that the Fill gaps workspace holds, as an immutable snapshot."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from gapfill_gui.formats.kinds.own import OWN_GUESSES, is_marked
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.fillers import ENSEMBLE_METHOD, FillSettings
from gapfill_gui.jobs.fill.inputs import (
    FillInputs,
    HomologFile,
    InputFile,
    ReadFile,
    ReferenceFile,
    ScaffoldFile,
    SpectraFile,
    check_homolog_count,
)
from gapfill_gui.sequences.types import Record, Scaffold


@dataclass(frozen=True)
class FillDocument:
    """Scaffold entries, the inputs that they share, and the files that they came from."""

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
            *(file.path or file.database for file in inputs.homologs),
            *(file.path for file in inputs.reads),
            *inputs.spectra,
            *self.reference_paths,
            self.settings.model,
        ]
        return [Path(name) for name in names if name]

    def linked_paths(self) -> list[str]:
        """The files that it needs and does not hold: spectra, and a saved model."""
        model = self.settings.model
        return [*self.inputs.spectra, model] if model else [*self.inputs.spectra]

    def signatures(self) -> dict[SourceFile, str]:
        """What each linked file held when it was read."""
        return {SourceFile(path): self.inputs.signature_of(path) for path in self.linked_paths()}

    def signed(self, signatures: Mapping[SourceFile, str]) -> "FillDocument":
        """With these as what some of its linked files held."""
        marks = {file.path: signatures.get(file, mark) for file, mark in self.signatures().items()}
        return self.with_inputs(signatures=tuple(pair for pair in marks.items() if pair[1]))

    def relinked(self, places: Mapping[str, str]) -> "FillDocument":
        """With its linked files at their new paths, which are given by the old."""
        inputs, model = self.inputs, self.settings.model
        moved = self.with_inputs(
            spectra=tuple(dict.fromkeys(places.get(path, path) for path in inputs.spectra)),
            signatures=tuple((places.get(path, path), mark) for path, mark in inputs.signatures),
        )
        return moved.with_settings(model=places.get(model, model) if model else None)

    def with_file(self, file: InputFile, current: int | None = None) -> "FillDocument":
        """With a file added. A reference goes to every entry, unless one is `current`.

        Raises `InputError` for homologs that hold a scaffold's own fills.
        """
        if isinstance(file, ScaffoldFile):
            return self.with_scaffolds(file.scaffolds, file.path)
        if isinstance(file, HomologFile):
            guessed = {each.name for each in file.records if is_marked(each.description)}
            if any(scaffold.gaps and scaffold.name in guessed for scaffold in self.scaffolds):
                raise OWN_GUESSES.refusal(file.name)
            return self.with_homologs(file)
        if isinstance(file, ReadFile):
            return self.with_reads(file)
        if isinstance(file, SpectraFile):
            return self.with_spectra(file.path, file.signature)
        return self._with_references(file, current)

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
        """Raises `LimitError` if they are too many with those that it holds."""
        files = (*_others(self.inputs.homologs, file), file)
        check_homolog_count(files)
        return self.with_inputs(homologs=files)

    def with_hits(self, found: HomologFile) -> "FillDocument":
        """With a search's hits added to those of earlier searches in the same database."""
        files = self.inputs.homologs
        earlier = next((file for file in files if file.database == found.database), None)
        if not earlier:
            return self.with_homologs(found) if found.records else self
        dropped = set(earlier.dropped)
        new = (record for record in found.records if record.name not in dropped)
        joined = replace(earlier, records=tuple(dict.fromkeys([*earlier.records, *new])))
        files = tuple(joined if file is earlier else file for file in files)
        check_homolog_count(files)
        return self.with_inputs(homologs=files)

    def without_hits(self, names: Collection[str]) -> "FillDocument":
        """Without the hits of these names, whichever search found them."""

        def without(file: HomologFile) -> HomologFile:
            kept = tuple(record for record in file.records if record.name not in names)
            leaving = (record.name for record in file.records if record.name in names)
            return replace(file, records=kept, dropped=(*file.dropped, *leaving))

        files = (without(file) if file.database else file for file in self.inputs.homologs)
        return self.with_inputs(homologs=tuple(files))

    def with_reads(self, file: ReadFile) -> "FillDocument":
        return self.with_inputs(reads=(*_others(self.inputs.reads, file), file))

    def with_spectra(self, path: str, signature: str = "") -> "FillDocument":
        """They take the place of any from that path, and of the same spectra from another."""
        held = self.inputs.spectra_files
        twins = {file.path: path for file in held if signature and file.signature == signature}
        paths = dict.fromkeys(twins.get(each, each) for each in (*self.inputs.spectra, path))
        return self.with_inputs(spectra=tuple(paths)).signed({SourceFile(path): signature})

    def with_model(self, path: str, signature: str) -> "FillDocument":
        """Set to fill with a saved ensemble."""
        document = self.with_settings(method=ENSEMBLE_METHOD, model=path)
        return document.signed({SourceFile(path): signature})

    def _with_references(self, file: ReferenceFile, current: int | None) -> "FillDocument":
        """Beside the `current` entry, every other that the file names gets its reference."""
        from gapfill_gui.evaluation.reference import References

        references, names = References(file.records), {record.name for record in file.records}
        entries = tuple(
            replace(entry, reference=references.of(entry.scaffold))
            if current in (None, index) or entry.scaffold.name in names
            else entry
            for index, entry in enumerate(self.entries)
        )
        return replace(self, entries=entries, reference_paths=(*self.reference_paths, file.path))


def _others(files: Iterable[Any], new: ScaffoldFile | HomologFile | ReadFile) -> list[Any]:
    """A file that is opened again takes its own place, so that it does not count twice."""
    return [file for file in files if file != new and not (new.path and file.path == new.path)]
