"""The command line that repeats a document's job."""

import csv
import io
import tempfile
from pathlib import Path

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import replacing
from gapfill_gui.jobs.fill.flags import command_line
from gapfill_gui.jobs.fill.inputs import ReadFile
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Scaffold


def _on_disk(path: str) -> bool:
    return bool(path) and Path(path).is_file()


def _scaffold_path(document: FillDocument) -> str:
    """The file that holds the scaffolds just as they now are, if there is one."""
    files = (file for file in document.scaffold_files if file.scaffolds == document.scaffolds)
    return next((file.path for file in files if _on_disk(file.path)), "")


def _reads_path(file: ReadFile) -> str:
    return file.path if _on_disk(file.path) and not file.column else ""


def unsaved(document: FillDocument) -> list[str]:
    """The parts that were pasted or edited, or whose files have gone."""
    inputs = document.inputs
    saved = {
        "scaffolds": bool(_scaffold_path(document)),
        "homologs": all(_on_disk(file.path) for file in inputs.homologs),
        "reads": all(map(_reads_path, inputs.reads)),
    }
    return [part for part, is_saved in saved.items() if not is_saved]


def _reads_text(file: ReadFile) -> str:
    """In the columns of PEAKS, which keep modifications and each residue's confidence."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["Peptide", "local confidence (%)"])
    for read in file.reads:
        peptide = write_scaffold(Scaffold("", read.residues, modifications=read.modifications))
        writer.writerow([peptide, " ".join(f"{100 * each:.0f}" for each in read.confidence)])
    return text.getvalue()


def command(document: FillDocument, parent: Path | None = None) -> str:
    """What is `unsaved` is written to a new folder in `parent`, so that nothing is replaced."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="gapfill-", dir=parent)) if parent else None
    except OSError as error:
        raise GapFillError(f"Cannot write in {parent}: {error.strerror}.") from error

    def save(name: str, text: str) -> str:
        assert folder is not None
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")
        return str(folder / name)

    inputs = document.inputs
    scaffolds = _scaffold_path(document) or save(
        "scaffolds.fasta",
        "".join(f">{each.name}\n{write_scaffold(each)}\n" for each in document.scaffolds),
    )
    homologs = [
        file.path
        if _on_disk(file.path)
        else save(f"homologs{n}.fasta", "".join(f">{r.name}\n{r.residues}\n" for r in file.records))
        for n, file in enumerate(inputs.homologs, 1)
    ]
    reads = [
        _reads_path(file) or save(f"reads{n}.csv", _reads_text(file))
        for n, file in enumerate(inputs.reads, 1)
    ]
    files = {"--homologs": homologs, "--peptides": reads, "--spectra": list(inputs.spectra)}
    # The command takes an intact mass only with a single scaffold.
    intact = document.entries[0].intact if len(document.entries) == 1 else None
    return command_line(scaffolds, files, inputs.settings, intact)
