"""The PDF report of a scaffold or a batch."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter

from gapfill_gui import __version__
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.results import Candidate, Correction, CysteineFinding
from gapfill_gui.jobs.exports.fill_settings import settings_sheet
from gapfill_gui.jobs.fill.cells import GUESS_BELOW, ResidueConfidence, Slot
from gapfill_gui.jobs.fill.checklist import checklist, folded, tally_words
from gapfill_gui.jobs.fill.evidence_views import read_depths
from gapfill_gui.jobs.fill.fragments import coverage_words, reading_words, w_ion_words
from gapfill_gui.jobs.fill.intact_words import effect_on_gap, mass_summary
from gapfill_gui.jobs.fill.numbering import number_antibody
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import LONG_FILL, finding_words, percent, spell_fill, support_words
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.gap_text import write_gap
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.charts import RankingChart, ResidueChart
from gapfill_gui.ui.fill.look import Look
from gapfill_gui.ui.fill.report.paper import Paper
from gapfill_gui.ui.fill.sequence.fragments import paint_coverage
from gapfill_gui.ui.fill.sequence.legend import paint_legend
from gapfill_gui.ui.fill.sequence.painter import Rows, SequencePainter
from gapfill_gui.ui.fill.sequence.tracks import Tracks
from gapfill_gui.ui.runner import Job
from gapfill_gui.ui.widgets.text import counted

_DOTS_AN_INCH, _TEXT_PIXELS, _MARGIN_MM = 120, 14, 16
_FILLS_CHARTED = 5
_HOW_TO_READ = (
    "Measured residues are shown by reads or spectra of the sample. Inferred ones come from "
    "homologs or from mass; so does a choice between I and L that no w ion shows. A guess has no "
    f"evidence, or a probability under {GUESS_BELOW:.0%}. A fill's probability is the chance "
    'that it is exactly right, and "something else" the chance that none of those shown is.'
)


def report_job(
    path: Path, document: FillDocument, reviews: Sequence[Review], cache: InputCache
) -> Job:
    # Fonts are chosen here, on the GUI thread.
    return partial(_write, path, document, reviews, cache, Look(theme.LIGHT, _TEXT_PIXELS))


def _write(
    path: Path,
    document: FillDocument,
    reviews: Sequence[Review],
    cache: InputCache,
    look: Look,
    progress: Progress,
) -> None:
    prepared = cache.prepare(document.inputs, progress)
    # Through memory, since Qt does not tell of a full disk.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    writer.setTitle("Gap filling report")
    writer.setCreator(f"GapFill {__version__}")
    with QPainter(writer) as painter:
        paper = Paper(writer, painter, look, f"GapFill {__version__}  ·  {date.today()}")
        paper.text("GAP FILLING REPORT", look.colors.accent, look.small_strong)
        if len(reviews) > 1:
            _overview(paper, reviews)
            _settings(paper, document, reviews[0].cysteine)
        for done, review in enumerate(reviews):
            progress.report(done, len(reviews), "Writing the report")
            if len(reviews) > 1:
                paper.new_page()
            assert review.result
            numbering = number_antibody(review.scaffold, review.fills())
            depth = read_depths(prepared, review.completed())
            _scaffold(paper, review, Tracks.of(review, numbering, depth))
        if len(reviews) == 1:
            _settings(paper, document, reviews[0].cysteine)
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.data().data())


def _overview(paper: Paper, reviews: Sequence[Review]) -> None:
    paper.heading(counted(len(reviews), "scaffold"), 1.7)
    rows = [
        [
            review.entry.scaffold.name,
            f"{len(review.layout):,}",
            str(len(review.shown)),
            str(sum(map(bool, review.entry.fills))),
            str(len(checklist(review))),
        ]
        for review in reviews
    ]
    paper.table([5, 1.4, 1, 1.4, 2], ["Scaffold", "Residues", "Gaps", "Accepted", "To check"], rows)


def _settings(paper: Paper, document: FillDocument, cysteine: CysteineFinding | None) -> None:
    paper.heading("Inputs and settings", follows=8 * paper.look.line)
    sheet = settings_sheet(document.entries, document.inputs, document.scaffold_files, cysteine)
    for name, value in sheet.items():
        paper.pair(name, str(value))
    paper.heading("How to read this report")
    paper.text(_HOW_TO_READ, paper.look.colors.muted)


def _scaffold(paper: Paper, review: Review, tracks: Tracks) -> None:
    look, entry = paper.look, review.entry
    paper.heading(entry.scaffold.name, 1.7)
    paper.text(entry.scaffold.description, look.colors.muted)
    paper.text(tracks.numbering.summary, look.colors.muted)
    paper.space(6)
    _summary(paper, review)
    _checklist(paper, review)
    paper.heading("Sequence", follows=4 * look.line)
    rows = Rows.of(bool(tracks.depth), tracks.numbering, bool(tracks.fragments))
    drawing = SequencePainter(review.layout, tracks, rows, look, paper.width)
    for row in range(drawing.row_count):
        paper.draw(drawing.row_height(row), partial(_paint_row, drawing, row))
    paper.draw(look.line, lambda painter: paint_legend(painter, look, paper.width))
    if found := review.fragment_map:
        words = coverage_words(found, len(review.layout))
        paper.draw(look.line, lambda painter: paint_coverage(painter, look, paper.width, words))
        for line in (*map(reading_words, found.readings), *map(w_ion_words, found.w_ions)):
            paper.text(f"{line}.", look.colors.muted, look.small)
    if entry.note:
        paper.heading("Notes")
        paper.text(entry.note)
    for slot in review.layout.slots:
        _gap(paper, review, slot)
    _corrections(paper, review, tracks.suspects)


def _paint_row(drawing: SequencePainter, row: int, painter: QPainter) -> None:
    painter.translate(0, -drawing.tops[row])
    drawing.paint_row(painter, row)


def _summary(paper: Paper, review: Review) -> None:
    entry, colors = review.entry, paper.look.colors
    confidences = [
        confidence for shown in review.shown if shown for confidence in shown.confidences
    ]
    filled = (
        f"{confidences.count(each):,} {each}" for each in ResidueConfidence if each in confidences
    )
    known = f"{len(entry.scaffold.residues):,} known"
    if entry.corrected:
        known += f" ({len(entry.corrected):,} of them corrected)"
    paper.text(f"{counted(len(review.layout), 'residue')}: {', '.join([known, *filled])}.")
    if review.cysteine and "C" in review.layout.letters:
        paper.text(f"Cysteines of the digest: {finding_words(review.cysteine)}")
    if not review.weighing and (mass := mass_summary(review)):
        paper.text(f"{mass}. No intact mass was given to check it.")
    if open_gaps := [f"gap {number}" for number, fill in enumerate(entry.fills, 1) if not fill]:
        paper.text(f"No fill is accepted for {', '.join(open_gaps)}.", colors.warning)


def _checklist(paper: Paper, review: Review) -> None:
    checks, colors = checklist(review), paper.look.colors
    paper.heading("Check before ordering")
    if not checks:
        paper.text(tally_words(checks))
    for kind, places, words in folded(checks):
        title = kind[0].upper() + kind[1:]
        paper.pair(title, f"{places}: {words}", colors.error if kind.is_grave else None, 9)


def _facts(fill: Candidate) -> str:
    error = "" if fill.error is None else f", {fill.error:+z.4f} Da from the gap's"
    return f"{support_words(fill)} Mass {fill.mass:,.4f} Da{error}."


def _gap(paper: Paper, review: Review, slot: Slot) -> None:
    assert review.result
    look, found, shown = paper.look, review.result.gaps[slot.index], slot.fill
    title = f"Gap {slot.index + 1}: {write_gap(slot.gap)}, residues {slot.start + 1}–{slot.stop}"
    if not shown:
        paper.heading(title)
        paper.text(" ".join([found.note, *(h.message for h in found.hints)]), look.colors.warning)
        return
    fill, charted = shown.candidate, found.candidates[:_FILLS_CHARTED]
    rest = sum(each.probability or 0 for each in found.candidates[_FILLS_CHARTED:])
    remainder = None if found.remainder is None else found.remainder + rest
    ranking = RankingChart(charted, remainder, look, fill)
    residues = ResidueChart(fill, shown.confidences, look)
    # Long fills need the whole width; short ones sit beside their ranking.
    beside = len(fill.sequence) <= LONG_FILL
    left, right = (paper.width * 0.53, paper.width * 0.44) if beside else (paper.width,) * 2
    heights = ranking.height(left) if charted else 0, residues.height(right)

    def paint(painter: QPainter) -> None:
        if charted:
            ranking.paint(painter, left)
        painter.translate(*((paper.width - right, 0) if beside else (0, heights[0] + 4)))
        residues.paint(painter, right)

    height = max(heights) if beside else sum(heights) + 4
    paper.heading(title, follows=height + 3 * look.line)
    figure = percent(fill.probability) or ("" if fill.score is None else f"score {fill.score:.2f}")
    state = "Accepted" if shown.accepted else "Not accepted. The best fill is"
    rated = f"{spell_fill(fill)} ({figure})" if figure else spell_fill(fill)
    paper.text(f"{state} {rated}. {_facts(fill)}")
    if (accepted := review.entry.states[slot.index].accepted) and accepted.basis:
        paper.text(f"Accepted on: {accepted.basis}.", look.colors.muted, look.small)
    warnings = [shown.fault, effect_on_gap(review, slot.index), found.note]
    warnings += [hint.message for hint in found.hints]
    paper.text(" ".join(filter(None, warnings)), look.colors.warning)
    paper.space(4)
    paper.draw(height, paint)


def _corrections(paper: Paper, review: Review, suspects: Sequence[Correction]) -> None:
    residues, cell = review.entry.scaffold.residues, review.layout.cell
    made = [
        [
            str(cell(c.position) + 1),
            f"{c.was} → {residues[c.position]}",
            percent(c.probability),
            "Applied",
        ]
        for c in review.entry.corrected
    ]
    suggested = [
        [
            str(cell(c.start) + 1),
            f"{residues[c.start : c.stop]} → {c.replacement}",
            percent(c.probability),
            f"Not applied. {c.reason}",
        ]
        for c in suspects
    ]
    if made or suggested:
        paper.heading("Corrections to the known residues")
        head = ["Residue", "Change", "Probability", "State"]
        paper.table([1, 2.2, 1.2, 7], head, made + suggested, fixed=1)
