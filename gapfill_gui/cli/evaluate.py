"""`gapfill evaluate`: how often each method restores residues that were hidden from it."""

import argparse
from pathlib import Path

from gapfill_gui.cli import model_options, options
from gapfill_gui.cli.fill_options import add_options, options_from
from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.evaluation.trials import trial_tables
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.jobs.evaluate import SelfTestSettings, Subject, run_self_test
from gapfill_gui.jobs.fill.fillers import METHODS, FillSettings
from gapfill_gui.jobs.fill.options import SettingOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Without --method, both methods are tested on the same gaps."
    parser.add_argument(
        "scaffolds",
        type=Path,
        nargs="?",
        metavar="SCAFFOLDS",
        help="hide known residues of these (default: of homologs that are held out)",
    )
    model_options.add_homologs_and_outputs(parser, required=False)
    default, group = SelfTestSettings(), parser.add_argument_group("what is hidden")
    model_options.add_choices(group, "--kinds", GapKind, default.kinds)
    model_options.add_knob_flags(group, default)
    add_options(parser, SettingOptions)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.scaffolds or arguments.homologs):
        raise argparse.ArgumentTypeError("give SCAFFOLDS, --homologs or both")
    settings = options_from(arguments, SettingOptions).settings(FillSettings())
    test = model_options.settings_from_flags(
        SelfTestSettings,
        arguments,
        subject=Subject.SCAFFOLDS if arguments.scaffolds else Subject.HOMOLOGS,
        methods=(arguments.method,) if arguments.method else METHODS,
        kinds=model_options.chosen(arguments.kinds, GapKind),
    )
    report = model_options.report_paths(arguments.report, trial_tables(()))
    inputs = [*arguments.homologs, *map(Path, filter(None, [arguments.scaffolds, settings.model]))]
    options.check_outputs([arguments.output, *report.values()], inputs)
    parsed = read_scaffolds(arguments.scaffolds) if arguments.scaffolds else None
    for note in parsed.notes if parsed else ():
        options.note(note)
    homologs = options.read_sequences(arguments.homologs)
    scaffolds = parsed.items if parsed else ()
    result = run_self_test(scaffolds, homologs, settings, test, options.stderr_progress())
    for note in (*result.failures, *result.notes):
        options.note(note)
    model_options.write_report(trial_tables(result.trials), report, arguments)
