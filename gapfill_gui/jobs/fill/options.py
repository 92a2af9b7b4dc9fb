"""The options of a fill, defined once: the flags of `gapfill fill` and the keywords of `fill()`.

An option that is None, false or empty was not given, and leaves a default or a project's setting
as it is.
"""

# `_option` makes a field, not a default value.
# ruff: noqa: RUF009

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from gapfill_gui.common.errors import InputError, OptionError
from gapfill_gui.common.table_files import SEPARATORS
from gapfill_gui.filling.intact import GLYCANS, MAX_DISULFIDES, Change, IntactMass, Molecule
from gapfill_gui.jobs.fill.fillers import (
    DEFAULT_METHOD,
    ENSEMBLE_METHOD,
    MAX_RANKS,
    METHODS,
    FillSettings,
)
from gapfill_gui.jobs.fill.reading import GivenInput, Role
from gapfill_gui.jobs.fill.setting_text import (
    DETECT,
    parse_change,
    parse_choice,
    parse_cysteine,
    parse_ending,
    parse_glycans,
    parse_intact_mass,
    parse_intact_tolerance,
    parse_positive,
    parse_variable,
    parse_whole,
    with_cysteine,
)
from gapfill_gui.sequences.chemistry import TOLERANCE_PRESETS, Chemistry
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES, VARIABLE_MODIFICATIONS

_METHOD, _CHEMISTRY, EVIDENCE = "method", "chemistry", "evidence"
_INTACT, _OUTPUTS = "intact mass", "more outputs"
DATABASE_HELP = "a protein FASTA file to search for homologs, or swissprot to download and use that"
NCBI_HELP = "SEND the scaffolds' residues to NCBI, to search for homologs there"


@dataclass(frozen=True)
class Flag:
    """How an option is read, and how `--help` lists it.

    A switch has no `metavar`. An input has a `role`, and is a path or text that is read later. One
    with no `group` is declared by `cli.options`, for every command.
    """

    group: str
    help: str
    metavar: str
    read: Callable[[str], Any]
    role: Role | None
    repeats: bool


def _option(
    group: str = "",
    help: str = "",
    metavar: str = "",
    read: Callable[[str], Any] = str,
    role: Role | None = None,
    default: Any = None,
) -> Any:
    flag = Flag(group, help, metavar, read, role, repeats=default == ())
    return field(default=default, metadata={"flag": flag})


_switch = partial(_option, default=False)
_repeated = partial(_option, default=())


def _path(text: str) -> Path:
    return Path(text).expanduser()


def flags_of(options: "type[SettingOptions] | SettingOptions") -> dict[str, Flag]:
    return {each.name: each.metadata["flag"] for each in fields(options)}


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise OptionError(option, str(error)) from error


@dataclass(kw_only=True)
class SettingOptions:
    """The method and the chemistry. Values may be given as text, and are checked at once."""

    method: str | None = _option(
        _METHOD,
        f"{DEFAULT_METHOD}, or {ENSEMBLE_METHOD} for the published 11-mer method",
        "NAME",
        partial(parse_choice, choices=METHODS),
    )
    model: Path | None = _option(_METHOD, "an ensemble saved by `gapfill train`", "FILE", _path)
    ranks: int | None = _option(
        _METHOD, "fills a gap (default: 10)", "N", partial(parse_whole, least=1, most=MAX_RANKS)
    )
    no_germlines: bool = _switch(_METHOD, "leave out the shipped antibody germlines")
    cysteine: str | None = _option(
        _CHEMISTRY,
        f"{DETECT} (the default), {', '.join(CYSTEINE_CHEMISTRIES)} or a mass in Da",
        "CHEMISTRY",
    )
    modification: Sequence[str] = _repeated(
        _CHEMISTRY,
        f"expect in gaps: {', '.join(VARIABLE_MODIFICATIONS)}, or as ST:+203.079, "
        "with ^ in front for the N terminus alone; may be repeated",
        "NAME",
    )
    declared_only: bool = _switch(_CHEMISTRY, "weigh no undeclared modification or error in a mass")
    average: bool = _switch(_CHEMISTRY, "gap masses are average, not monoisotopic")
    tolerance: float | None = _option(
        _CHEMISTRY, "of a gap's mass (default: 0.02)", "DA", parse_positive
    )
    ppm: float | None = _option(
        _CHEMISTRY, "or the tolerance in ppm of the parent fragment", "PPM", parse_positive
    )
    preset: str | None = _option(
        _CHEMISTRY,
        f"or the tolerance of a kind of experiment: {', '.join(TOLERANCE_PRESETS)}",
        "NAME",
        partial(parse_choice, choices=TOLERANCE_PRESETS),
    )
    parent_mass: float | None = _option(
        _CHEMISTRY, "for --ppm (default: 2000)", "DA", parse_positive
    )

    def __post_init__(self) -> None:
        for name, flag in flags_of(self).items():
            with _blaming(name):
                setattr(self, name, _read(flag, getattr(self, name)))
        tolerances = [name for name in ("tolerance", "ppm", "preset") if getattr(self, name)]
        if len(tolerances) > 1:
            raise OptionError(tolerances[1], "Give only one of tolerance, ppm and preset.")
        if self.model and self.method == DEFAULT_METHOD:
            raise OptionError("model", f"It is for the {ENSEMBLE_METHOD} method.")
        # So that wrong usage is refused before any file is read.
        self.settings(FillSettings())

    def settings(self, base: FillSettings) -> FillSettings:
        """`base`, changed by the options that were given."""
        method = self.method or (ENSEMBLE_METHOD if self.model else base.method)
        kept_model = base.model if method == base.method else None
        chemistry = self._with_tolerance(self._with_masses(base.chemistry))
        with _blaming("ppm" if chemistry.ppm else "tolerance"):
            return FillSettings(
                method,
                chemistry,
                self.ranks or base.ranks,
                base.germlines and not self.no_germlines,
                str(self.model) if self.model else kept_model,
            )

    def _with_masses(self, base: Chemistry) -> Chemistry:
        with _blaming("cysteine"):
            base = base if self.cysteine is None else with_cysteine(base, self.cysteine)
        with _blaming("modification"):
            added = [each for text in self.modification for each in parse_variable(text)]
        variable = tuple(dict.fromkeys([*base.variable, *added]))
        return replace(
            base,
            variable=variable,
            average=base.average or self.average,
            declared_only=base.declared_only or self.declared_only,
        )

    def _with_tolerance(self, base: Chemistry) -> Chemistry:
        tolerance, in_ppm, parent_mass = base.tolerance, base.ppm, base.parent_mass
        if self.preset:
            tolerance, in_ppm, parent_mass = TOLERANCE_PRESETS[self.preset]
        elif self.tolerance:
            tolerance, in_ppm = self.tolerance, False
        elif self.ppm:
            tolerance, in_ppm = self.ppm, True
        return replace(
            base, tolerance=tolerance, ppm=in_ppm, parent_mass=self.parent_mass or parent_mass
        )


@dataclass(kw_only=True)
class FillOptions(SettingOptions):
    """The settings, with the evidence, the intact mass and the outputs."""

    homologs: Sequence[Path | str] = _repeated(
        EVIDENCE, "related sequences, aligned or not", "FILE", role=Role.HOMOLOGS
    )
    database: Path | None = _option(EVIDENCE, DATABASE_HELP, "FILE", _path)
    ncbi: bool = _switch(EVIDENCE, NCBI_HELP)
    peptides: Sequence[Path | str] = _repeated(
        EVIDENCE, "de novo reads of the sample", "FILE", role=Role.READS
    )
    spectra: Sequence[Path | str] = _repeated(
        EVIDENCE, "MGF, mzML, msalign or a list of masses", "FILE", role=Role.SPECTRA
    )
    peptide_column: str | None = _option(
        EVIDENCE, "for a table of reads from an unknown tool", "NAME"
    )

    intact_mass: float | None = _option(_INTACT, "a neutral average mass", "DA", parse_intact_mass)
    intact_of: str | None = _option(
        _INTACT,
        f"what was weighed: {', '.join(Molecule)} (default: chain)",
        "MOLECULE",
        lambda text: parse_choice(text.lower(), list(Molecule)),
    )
    intact_scaffold: str | None = _option(_INTACT, "which chain, if there are several", "NAME")
    intact_partner: str | None = _option(_INTACT, "the other chain, if there are over two", "NAME")
    intact_end: str | None = _option(
        _INTACT, "the last residues of an Fd, if known", "RESIDUES", parse_ending
    )
    intact_monoisotopic: bool = _switch(_INTACT, "that mass is monoisotopic")
    intact_tolerance: float | None = _option(
        _INTACT, "(default: 1, or 30 ppm if that is more)", "DA", parse_intact_tolerance
    )
    intact_cysteine: str | None = _option(
        _INTACT, "what that sample's free cysteines carry (default: unmodified)", "CHEMISTRY"
    )
    disulfides: int | None = _option(
        _INTACT,
        "(default: none in a chain or an Fd, all in a Fab or an IgG)",
        "N",
        partial(parse_whole, least=0, most=MAX_DISULFIDES),
    )
    lysine_loss: bool = _switch(_INTACT, "the C-terminal lysine was lost")
    glycan: Sequence[str] = _repeated(
        _INTACT, f"{', '.join(GLYCANS)}; repeat for alternatives, or join two as G0F/G1F", "NAME"
    )
    intact_change: Sequence[str] = _repeated(
        _INTACT, f"what else it had: {', '.join(Change)}; may be repeated", "NAME", parse_change
    )

    checklist: Path | None = _option(_OUTPUTS, "all that is not measured", "OUT.csv", _path)
    fasta: Path | None = _option(_OUTPUTS, "each scaffold with its best fills", "OUT.fasta", _path)
    proforma: Path | None = _option(_OUTPUTS, "the same, with modifications", "OUT.txt", _path)
    accepted_only: bool = _switch(_OUTPUTS, "in those two, fill only a project's accepted gaps")
    alternatives: Path | None = _option(
        _OUTPUTS, "every fill, for a database search", "OUT.fasta", _path
    )
    corrections: Path | None = _option(_OUTPUTS, "list suspect known residues", "OUT.csv", _path)
    correct: bool = _switch(_OUTPUTS, "apply the suggested corrections, then fill")
    reference: Path | str | None = _option(
        _OUTPUTS, "true sequences to compare the fills with", "FILE", role=Role.REFERENCE
    )
    comparison: Path | None = _option(_OUTPUTS, "where that comparison goes", "OUT.csv", _path)

    output: Path | None = _option(metavar="OUT.csv", read=_path)
    separator: str | None = _option(metavar="NAME", read=partial(parse_choice, choices=SEPARATORS))
    jobs: int | None = _option(metavar="N", read=partial(parse_whole, least=1))
    cluster: str | None = _option(metavar="ADDRESS")

    def __post_init__(self) -> None:
        super().__post_init__()
        with _blaming("glycan"):
            self.glycan = parse_glycans(" ".join(self.glycan))
        with _blaming("intact_cysteine"):
            parse_cysteine(self.intact_cysteine or "unmodified")
        if self.reference and not self.comparison:
            raise OptionError("reference", "Name a file for the comparison too.")

    @property
    def side_outputs(self) -> list[Path]:
        """The files to write beside the candidates table."""
        paths = self.fasta, self.proforma, self.alternatives, self.corrections, self.comparison
        return [path for path in (*paths, self.checklist) if path]

    @property
    def describes_intact(self) -> bool:
        """Whether any option about the intact mass was given."""
        names = (name for name, flag in flags_of(self).items() if flag.group == _INTACT)
        return any(is_given(getattr(self, name)) for name in names)

    def intact(self, base: IntactMass | None) -> IntactMass | None:
        """`base`, changed by the options that were given. A new mass keeps nothing of it."""
        if self.intact_mass:
            base = IntactMass(self.intact_mass)
        if not base:
            return None
        return IntactMass(
            base.mass,
            base.average and not self.intact_monoisotopic,
            self.intact_tolerance or base.tolerance,
            base.disulfides if self.disulfides is None else self.disulfides,
            base.lysine_loss or self.lysine_loss,
            tuple(self.glycan) or base.glycans,
            parse_cysteine(self.intact_cysteine) if self.intact_cysteine else base.cysteine,
            tuple(sorted(map(Change, self.intact_change))) or base.changes,
            Molecule(self.intact_of or base.molecule),
            self.intact_partner or base.partner,
            self.intact_end or base.ends_with,
        )

    def inputs(self) -> Iterator[GivenInput]:
        """The files and texts to read, but the scaffolds."""
        for name, flag in flags_of(self).items():
            value = getattr(self, name)
            if flag.role and value:
                for each in value if flag.repeats else [value]:
                    yield GivenInput.of(flag.role, each, self.peptide_column)


def is_given(value: object) -> bool:
    """Zero is a value; None, false and an empty tuple are not."""
    return value is not None and value is not False and value != ()


def _read(flag: Flag, value: Any) -> Any:
    """An option's value, from text or from whatever a script would pass."""
    if not flag.metavar:
        if value not in (True, False, None):
            raise InputError(f"Give True or False, not {value!r}.")
        return bool(value)
    if isinstance(value, bool):
        raise InputError(f"It takes a value, such as {flag.metavar}, not {value}.")

    def read_one(each: Any) -> Any:
        return each if flag.role else flag.read(str(each))

    if not flag.repeats:
        return None if value is None else read_one(value)
    return tuple(map(read_one, [value] if isinstance(value, str) else value or ()))
