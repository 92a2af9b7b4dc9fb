"""The `gapfill fill` command that repeats the window's work, where flags alone can."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.files import file_signature
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shell import flag_name, gapfill_command
from gapfill_gui.filling.intact import IntactMass, Molecule
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.jobs.fill.inputs import FillInputs, InputFile, ScaffoldFile
from gapfill_gui.jobs.fill.options import FillOptions, flags_of, is_given
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, Role, read_input
from gapfill_gui.jobs.fill.setting_text import write_cysteine, write_variable


class NeedsProjectError(GapFillError):
    """Flags and the user's files cannot repeat the work. The message says why."""


def fill_command(scaffolds: Path, options: FillOptions | None = None) -> str:
    """The command for a file of scaffolds or a project, quoted for this system's shell."""
    flags = _flag_words(options) if options else ()
    return gapfill_command(["fill", scaffolds.absolute(), *flags])


def repeating_command(
    entries: Sequence[ScaffoldEntry],
    inputs: FillInputs,
    scaffold_files: Sequence[ScaffoldFile],
    progress: Progress,
) -> str:
    """The command that gives these entries the same results. Raises `NeedsProjectError`.

    The files are read again, since they may have changed since they were opened.
    """
    if any(any(entry.fills) for entry in entries):
        raise NeedsProjectError("No flag can hold accepted fills.")
    weighed = [entry for entry in entries if entry.intact]
    if len(weighed) > 1:
        raise NeedsProjectError("Flags can give only one intact mass.")
    scaffolds = tuple(entry.scaffold for entry in entries)
    path = next((file.path for file in scaffold_files if file.scaffolds == scaffolds), "")
    _check_on_disk(Role.SCAFFOLDS, [ScaffoldFile(path, scaffolds)], None, progress)
    options = options_for(inputs, weighed[0].intact if weighed else None)
    if weighed and len(entries) > 1:
        options.intact_scaffold = weighed[0].scaffold.name
    if options.settings(FillSettings()).chemistry != inputs.settings.chemistry:
        raise NeedsProjectError("No flag can give these modifications.")
    _check_on_disk(Role.HOMOLOGS, inputs.homologs, None, progress)
    reads = [replace(file, column=options.peptide_column) for file in inputs.reads]
    _check_on_disk(Role.READS, reads, options.peptide_column, progress)
    for linked in filter(None, [*inputs.spectra, inputs.settings.model]):
        if inputs.signature_of(linked) not in ("", file_signature(linked)):
            raise NeedsProjectError(f"{Path(linked).name} has changed or gone since it was read.")
    return fill_command(Path(path), options)


def options_for(inputs: FillInputs, intact: IntactMass | None) -> FillOptions:
    """The options that stand for these inputs, with defaults left out."""
    settings, chemistry, usual = inputs.settings, inputs.settings.chemistry, FillSettings()
    in_da = not chemistry.ppm and chemistry.tolerance != usual.chemistry.tolerance
    names_parent = chemistry.ppm or chemistry.parent_mass != usual.chemistry.parent_mass
    options = FillOptions(
        method=settings.method if settings.method != usual.method else None,
        model=Path(settings.model).absolute() if settings.model else None,
        ranks=settings.ranks if settings.ranks != usual.ranks else None,
        no_germlines=not settings.germlines,
        cysteine=None if chemistry.detect_cysteine else write_cysteine(chemistry.cysteine),
        modification=list(dict.fromkeys(map(write_variable, chemistry.variable))),
        declared_only=chemistry.declared_only,
        average=chemistry.average,
        tolerance=chemistry.tolerance if in_da else None,
        ppm=chemistry.tolerance if chemistry.ppm else None,
        parent_mass=chemistry.parent_mass if names_parent else None,
        homologs=[Path(file.path).absolute() for file in inputs.homologs],
        peptides=[Path(file.path).absolute() for file in inputs.reads],
        spectra=[Path(path).absolute() for path in inputs.spectra],
        peptide_column=next((file.column for file in inputs.reads if file.column), None),
    )
    if not intact:
        return options
    return replace(
        options,
        intact_mass=intact.mass,
        intact_monoisotopic=not intact.average,
        intact_tolerance=intact.tolerance,
        disulfides=intact.disulfides,
        lysine_loss=intact.lysine_loss,
        glycan=intact.glycans,
        intact_cysteine=write_cysteine(intact.cysteine) if intact.cysteine else None,
        intact_change=intact.changes,
        intact_of=None if intact.molecule is Molecule.CHAIN else intact.molecule,
        intact_partner=intact.partner or None,
        intact_end=intact.ends_with or None,
    )


def _check_on_disk(
    role: Role, files: Sequence[InputFile], column: str | None, progress: Progress
) -> None:
    def is_on_disk(file: InputFile) -> bool:
        given = GivenInput(role, Path(file.path), column=column)
        with suppress(InputError):
            return bool(file.path) and read_input(given, InputCache(), progress).file == file
        return False

    if not all(map(is_on_disk, files)):
        raise NeedsProjectError(f"No file holds the {role} as they are here.")


def _flag_words(options: FillOptions) -> Iterator[str]:
    for name, flag in flags_of(options).items():
        value = getattr(options, name)
        if not is_given(value):
            continue
        values = value if flag.repeats else [value]
        if not flag.metavar:
            yield flag_name(name)
        elif flag.role:
            yield from (flag_name(name), *map(str, values))
        else:
            # With "=", a negative mass cannot be taken for a flag.
            yield from (f"{flag_name(name)}={each}" for each in values)
