"""The options of a fill as argparse flags."""

import argparse
from pathlib import Path
from typing import Any, TypeVar

from gapfill_gui.common.shell import flag_name
from gapfill_gui.jobs.fill.options import EVIDENCE, Flag, SettingOptions, flags_of

Options = TypeVar("Options", bound=SettingOptions)


def add_options(parser: argparse.ArgumentParser, kind: type[SettingOptions]) -> None:
    """A flag for each option. Their values are checked by `options_from`."""
    groups: dict[str, argparse._ArgumentGroup] = {}
    # The evidence comes first in the help.
    for name, flag in sorted(flags_of(kind).items(), key=lambda pair: pair[1].group != EVIDENCE):
        if flag.group:
            if flag.group not in groups:
                groups[flag.group] = parser.add_argument_group(flag.group)
            groups[flag.group].add_argument(flag_name(name), help=flag.help, **_how_given(flag))


def options_from(arguments: argparse.Namespace, kind: type[Options]) -> Options:
    """Raises `OptionError` for wrong usage."""
    return kind(**{name: getattr(arguments, name) for name in flags_of(kind)})


def _how_given(flag: Flag) -> dict[str, Any]:
    if not flag.metavar:
        return {"action": "store_true"}
    how: dict[str, Any] = {"metavar": flag.metavar, "type": Path if flag.role else str}
    if flag.repeats:
        how |= {"action": "extend", "nargs": "+"} if flag.role else {"action": "append"}
    return how
