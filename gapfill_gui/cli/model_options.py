"""What `gapfill train` and `gapfill evaluate` share: settings as flags, homologs and reports."""

import argparse
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from gapfill_gui.cli import options
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.knobs import knobs
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Table

Settings = TypeVar("Settings")


def add_knob_flags(group: argparse._ArgumentGroup, defaults: Any) -> None:
    """A flag for each setting that has a `Knob`."""
    for name, knob in knobs(defaults).items():
        flag, default = f"--{name.replace('_', '-')}", getattr(defaults, name)
        title = knob.title[0].lower() + knob.title[1:] if knob.title[1].islower() else knob.title
        if isinstance(default, bool):
            group.add_argument(flag, action="store_true", help=title)
        else:
            text = f"{title} (default: {default})"
            group.add_argument(flag, type=type(default), default=default, metavar="N", help=text)


def add_choices(
    group: argparse._ArgumentGroup, flag: str, choices: Iterable[str], default: Iterable[str]
) -> None:
    names, chosen = list(map(str, choices)), list(map(str, default))
    text = f"any of {', '.join(names)}; or all (default: {' '.join(chosen)})"
    group.add_argument(
        flag, nargs="+", choices=[*names, "all"], default=chosen, metavar="NAME", help=text
    )


def chosen(names: list[str], choices: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(choice for choice in choices if choice in names or "all" in names)


def settings_from_flags(
    kind: Callable[..., Settings], arguments: argparse.Namespace, **others: Any
) -> Settings:
    try:
        return kind(**{name: getattr(arguments, name) for name in knobs(kind)}, **others)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_homologs_and_outputs(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--homologs",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        required=required,
        metavar="FILE",
        help="related sequences, aligned or not",
    )
    options.add_output_options(parser)
    parser.add_argument("--report", type=Path, metavar="FOLDER", help="every table, as CSV files")


def report_paths(folder: Path | None, names: Iterable[str]) -> dict[str, Path]:
    """Makes the folder, so that its files can be checked before any work is done."""
    if folder is None:
        return {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GapFillError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return {name: folder / f"{name}.csv" for name in names}


def write_report(
    tables: Mapping[str, Table], paths: Mapping[str, Path], arguments: argparse.Namespace
) -> None:
    """The first table goes where `--output` says, and all of them to `paths`."""
    for name, path in paths.items():
        write_table(tables[name], path, separator=SEPARATORS.get(arguments.separator))
    options.write_output(next(iter(tables.values())), arguments)
