"""The inputs and settings of a fill, for a workbook's second sheet and the report."""

from collections.abc import Sequence
from pathlib import Path

from gapfill_gui.common.tables import Cell
from gapfill_gui.filling.results import CysteineFinding
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs, ScaffoldFile
from gapfill_gui.jobs.fill.intact_words import declared_words
from gapfill_gui.jobs.fill.words import (
    METHOD_NAMES,
    cysteine_words,
    modification_words,
    tolerance_words,
)


def settings_sheet(
    entries: Sequence[ScaffoldEntry],
    inputs: FillInputs,
    scaffold_files: Sequence[ScaffoldFile],
    cysteine: CysteineFinding | None,
) -> dict[str, Cell]:
    settings, chemistry = inputs.settings, inputs.settings.chemistry
    sheet: dict[str, Cell] = {
        "Scaffolds": "; ".join(Path(file.path).name for file in scaffold_files) or "pasted",
        "Method": METHOD_NAMES[settings.method],
        "Model": settings.model and Path(settings.model).name,
        "Homologs": "; ".join(f"{file.name} ({len(file.records):,})" for file in inputs.homologs),
        "Antibody germlines": "used for antibodies" if settings.germlines else "not used",
        "Reads": "; ".join(f"{file.reads.name} ({len(file.reads):,})" for file in inputs.reads),
        "Spectra": "; ".join(Path(path).name for path in inputs.spectra),
        "Cysteine": cysteine_words(chemistry, cysteine),
        "Masses": "average" if chemistry.average else "monoisotopic",
        "Tolerance": tolerance_words(chemistry),
        "Variable modifications": "; ".join(map(modification_words, chemistry.variable)),
        "Fills listed": settings.ranks,
    }
    for entry in entries:
        if entry.intact:
            sheet[f"Intact mass of {entry.scaffold.name}"] = declared_words(entry.intact)
    return {name: value or "none" for name, value in sheet.items()}
