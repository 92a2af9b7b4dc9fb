"""Fill settings as command-line flags, in both directions."""

import argparse
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gapfill_gui.common.shell import quote_command
from gapfill_gui.filling.intact import GLYCANS, IntactMass
from gapfill_gui.jobs.fill.fillers import MAX_RANKS, METHODS, FillSettings
from gapfill_gui.sequences.chemistry import TOLERANCE_PRESETS, Chemistry
from gapfill_gui.sequences.modifications import (
    CYSTEINE_CHEMISTRIES,
    VARIABLE_MODIFICATIONS,
    Modification,
)
from gapfill_gui.sequences.residues import ALPHABET

MAX_TOLERANCE_DA = 10
MAX_SHIFT_DA = 5000


def _number(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number")
    return value


def parse_positive(text: str) -> float:
    if _number(text) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not above zero")
    return _number(text)


def _custom(mass: str, residues: str, n_terminal: bool = False) -> Modification:
    shift = _number(mass)
    if not -50 <= shift <= MAX_SHIFT_DA:
        raise argparse.ArgumentTypeError(f"a shift must be between -50 and {MAX_SHIFT_DA} Da")
    return Modification(f"{shift:+}", shift, residues, n_terminal_only=n_terminal)


def parse_cysteine(text: str) -> Modification | None:
    if text.lower() in CYSTEINE_CHEMISTRIES:
        return CYSTEINE_CHEMISTRIES[text.lower()]
    if text[:1].isalpha():
        raise argparse.ArgumentTypeError(f"use {', '.join(CYSTEINE_CHEMISTRIES)} or a mass in Da")
    return _custom(text, "C")


def parse_variable(text: str) -> tuple[Modification, ...]:
    if text.lower() in VARIABLE_MODIFICATIONS:
        return VARIABLE_MODIFICATIONS[text.lower()]
    sites, _, mass = text.upper().partition(":")
    residues = sites.removeprefix("^")
    if not mass or not sites or residues.strip(ALPHABET):
        names = ", ".join(VARIABLE_MODIFICATIONS)
        raise argparse.ArgumentTypeError(f"use {names}, or residues and a mass such as ST:+203.079")
    return (_custom(mass, residues, n_terminal=sites.startswith("^")),)


def add_flags(parser: argparse.ArgumentParser) -> None:
    default = FillSettings()
    add = parser.add_argument_group("method").add_argument
    add("--method", choices=METHODS, help="ensemble is the published 11-mer method")
    add("--model", metavar="FILE", help="an ensemble saved by `gapfill train`")
    add("--ranks", type=int, default=default.ranks, metavar="N", help="fills a gap (default: 10)")
    add("--no-germlines", action="store_true", help="leave out the shipped antibody germlines")

    chemistry = parser.add_argument_group("chemistry")
    add = chemistry.add_argument
    add(
        "--cysteine",
        type=parse_cysteine,
        metavar="CHEMISTRY",
        help=f"{', '.join(CYSTEINE_CHEMISTRIES)} or a mass in Da (default: unmodified)",
    )
    add(
        "--modification",
        type=parse_variable,
        action="append",
        default=[],
        metavar="NAME",
        help=f"allow in gaps: {', '.join(VARIABLE_MODIFICATIONS)}, or as ST:+203.079, "
        "with ^ in front for the N terminus alone; may be repeated",
    )
    add("--average", action="store_true", help="gap masses are average, not monoisotopic")
    one = chemistry.add_mutually_exclusive_group().add_argument
    one("--tolerance", type=parse_positive, metavar="DA", help="of a gap's mass (default: 0.02)")
    one("--ppm", type=parse_positive, help="the tolerance in ppm of the parent fragment")
    one("--preset", choices=TOLERANCE_PRESETS, help="the tolerance of a kind of experiment")
    add("--parent-mass", type=parse_positive, metavar="DA", help="for --ppm (default: 2000)")


def add_intact_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("intact mass, of a single scaffold").add_argument
    add("--intact-mass", type=parse_positive, metavar="DA", help="the chain's neutral average mass")
    add("--intact-monoisotopic", action="store_true", help="that mass is monoisotopic")
    add(
        "--intact-tolerance",
        type=parse_positive,
        default=IntactMass(0).tolerance,
        metavar="DA",
        help="(default: 1)",
    )
    add("--disulfides", type=int, choices=range(100), default=0, metavar="N", help="in the chain")
    add("--lysine-loss", action="store_true", help="the C-terminal lysine was lost")
    add("--glycan", choices=GLYCANS, action="append", default=[], help="may be repeated")


def settings_from(arguments: argparse.Namespace) -> FillSettings:
    """Raises `argparse.ArgumentTypeError` for flags that make no sense together."""
    tolerance, ppm, parent = TOLERANCE_PRESETS[arguments.preset or "bottom-up"]
    chemistry = Chemistry(
        arguments.cysteine,
        tuple(dict.fromkeys(each for group in arguments.modification for each in group)),
        arguments.average,
        arguments.ppm or arguments.tolerance or tolerance,
        ppm or bool(arguments.ppm),
        arguments.parent_mass or parent,
    )
    if (
        chemistry.tolerance * (chemistry.parent_mass * 1e-6 if chemistry.ppm else 1)
        > MAX_TOLERANCE_DA
    ):
        raise argparse.ArgumentTypeError(
            f"the tolerance is past the limit of {MAX_TOLERANCE_DA} Da"
        )
    if not 1 <= arguments.ranks <= MAX_RANKS:
        raise argparse.ArgumentTypeError(f"--ranks must be between 1 and {MAX_RANKS}")
    if arguments.model and arguments.method == "default":
        raise argparse.ArgumentTypeError("--model is for --method ensemble")
    method = arguments.method or ("ensemble" if arguments.model else "default")
    return FillSettings(
        method, chemistry, arguments.ranks, not arguments.no_germlines, arguments.model
    )


def intact_from(arguments: argparse.Namespace) -> IntactMass | None:
    if not arguments.intact_mass:
        return None
    return IntactMass(
        arguments.intact_mass,
        not arguments.intact_monoisotopic,
        arguments.intact_tolerance,
        arguments.disulfides,
        arguments.lysine_loss,
        tuple(arguments.glycan),
    )


def _chemistry_flags(chemistry: Chemistry) -> Iterator[str]:
    if chemistry.cysteine:
        names = (
            name for name, known in CYSTEINE_CHEMISTRIES.items() if known == chemistry.cysteine
        )
        yield f"--cysteine={next(names, chemistry.cysteine.mass)}"
    named = {each: name for name, group in VARIABLE_MODIFICATIONS.items() for each in group}
    spellings = (
        named.get(m) or f"{'^' * m.n_terminal_only}{m.residues or ALPHABET}:{m.mass:+}"
        for m in chemistry.variable
    )
    yield from (f"--modification={spelling}" for spelling in dict.fromkeys(spellings))
    if chemistry.average:
        yield "--average"
    if chemistry.ppm:
        yield from (f"--ppm={chemistry.tolerance}", f"--parent-mass={chemistry.parent_mass}")
    elif chemistry.tolerance != Chemistry().tolerance:
        yield f"--tolerance={chemistry.tolerance}"


def flags(settings: FillSettings, intact: IntactMass | None = None) -> list[str]:
    """The flags that give these settings, leaving defaults out."""
    wanted = {
        f"--method={settings.method}": settings.method != "default",
        f"--model={settings.model}": settings.model and settings.method != "default",
        f"--ranks={settings.ranks}": settings.ranks != FillSettings().ranks,
        "--no-germlines": not settings.germlines,
    }
    words = [*(word for word, on in wanted.items() if on), *_chemistry_flags(settings.chemistry)]
    if intact:
        wanted = {
            f"--intact-mass={intact.mass}": True,
            "--intact-monoisotopic": not intact.average,
            f"--intact-tolerance={intact.tolerance}": True,
            f"--disulfides={intact.disulfides}": bool(intact.disulfides),
            "--lysine-loss": intact.lysine_loss,
        }
        words += [word for word, on in wanted.items() if on]
        words += [f"--glycan={name}" for name in intact.glycans]
    return words


def command_line(
    scaffolds: str | Path,
    files: Mapping[str, Sequence[str | Path]],
    settings: FillSettings,
    intact: IntactMass | None = None,
) -> str:
    """The command for a job, quoted for this system's shell. `files` is keyed by flag."""
    words = ["gapfill", "fill", str(scaffolds)]
    for flag, paths in files.items():
        words += [flag, *map(str, paths)] if paths else []
    words += flags(settings, intact)
    return quote_command(words)
