"""`gapfill train`: the published method's models, their leaderboard, and an ensemble to keep."""

import argparse
from dataclasses import replace
from pathlib import Path

from gapfill_gui.cli import model_options, options
from gapfill_gui.filling.ensemble.reports import notes_of, report_tables
from gapfill_gui.filling.ensemble.settings import (
    Learner,
    SearchSettings,
    TrainingSettings,
    ValidationSplit,
    WindowEncoding,
)
from gapfill_gui.filling.ensemble.storage import save_ensemble
from gapfill_gui.formats.kinds import MODEL_SUFFIX
from gapfill_gui.jobs.train.ensemble import train_ensemble


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model_options.add_homologs_and_outputs(parser, required=True)
    parser.add_argument(
        "--save", type=Path, metavar=f"OUT{MODEL_SUFFIX}", help="for `gapfill fill --model`"
    )
    parser.add_argument(
        "-j", "--jobs", type=options.positive_int, metavar="N", help="cores to use (default: all)"
    )
    default, group = TrainingSettings(), parser.add_argument_group("training")
    model_options.add_choices(group, "--models", Learner, default.classifiers)
    model_options.add_choices(group, "--features", WindowEncoding, default.features)
    model_options.add_choices(group, "--protocols", ValidationSplit, ValidationSplit)
    model_options.add_knob_flags(group, default)
    group = parser.add_argument_group("how the saved model searches for fills")
    model_options.add_knob_flags(group, SearchSettings())


def run(arguments: argparse.Namespace) -> None:
    search = model_options.settings_from_flags(SearchSettings, arguments)
    settings = model_options.settings_from_flags(
        TrainingSettings,
        arguments,
        classifiers=model_options.chosen(arguments.models, Learner),
        features=model_options.chosen(arguments.features, WindowEncoding),
        splits=model_options.chosen(arguments.protocols, ValidationSplit),
    )
    report = model_options.report_paths(arguments.report, report_tables(()))
    options.check_outputs([arguments.output, *report.values()], arguments.homologs, arguments.save)
    homologs = options.read_sequences(arguments.homologs)
    model = train_ensemble(homologs, settings, options.stderr_progress(), cores=arguments.jobs)
    for note in notes_of(model.results):
        options.note(note)
    if arguments.save:
        save_ensemble(replace(model, search=search), arguments.save)
    model_options.write_report(report_tables(model.results), report, arguments)
