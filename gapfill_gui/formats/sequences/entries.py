"""Where one sequence ends and the next begins, in FASTA and in text without headers."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gapfill_gui.sequences.pasted import THREE_LETTER, is_prose, without_brackets
from gapfill_gui.sequences.questions import Answers, Question
from gapfill_gui.sequences.residues import merge_isoleucine

# Every number here is set by hand. The widths, in residues, at which programs wrap sequences:
_NARROWEST_WRAP, _WIDEST_WRAP = 10, 120
_USUAL_WRAPS = (50, 60, 70, 72, 75, 80, 100)
# A line with more residues than this is a sequence by itself, unless the lines are evenly wrapped.
_WHOLE_LINE = 100
# Fewer letters than this, above a FASTA file or amid prose, are words however they are spelled.
_SHORTEST_AMID_TEXT = 20
# A line that opens with as many residues as the first line does starts the sequence again.
_OPENING_RESIDUES = 10
# Two stretches are versions of one protein if each has enough k-mers, and they share enough.
_KMER = re.compile("(?=(....))")
_FEWEST_KMERS = 10
_FEWEST_SHARED_KMERS = 5
_LEAST_SHARED_FRACTION = 0.15

# The line end before a FASTA header, and its >.
HEADER_START = re.compile(r'\n[^\S\n]*+"?[>›＞]')
_UNPADDED = str.maketrans("", "", "-.~ \t\n")
_QUOTED = re.compile(r'^(\s*)["“]|["”]\s*$')
_LABELLED = re.compile(r"(.{1,60}?)(:\s+|[:=]|\s+)(?=[-.?]*[A-Z][-.?A-Z]{9})")
_CHAIN_NAME = re.compile(r"\s*(?:[HL]C|V[HLK]|VHH)\s*")
_ENTRY_NAME = re.compile(r"\s*\w{2,10}_[A-Z]{2,10}\s*")
_NUMBER = re.compile(r"\b\d+\b")
_COMMENT = re.compile(r"\s*(?:[#;]|//|```)")


class TextEntry(NamedTuple):
    """One sequence as a file has it: its header without the >, and its text from `line` on.

    Lines count from 1; 0 means a sequence put together from all over its file.
    `fault` says why the text cannot be read. At each line of `starts` another sequence may start.
    """

    header: str
    body: str
    line: int
    fault: str = ""
    starts: tuple[int, ...] = ()


class _Line(NamedTuple):
    number: int
    text: str


def unpadded_entry(header: str, aligned: str) -> TextEntry:
    """The entry for a row of an alignment, or for a sequence that a parser has put together."""
    return TextEntry(" ".join(header.split()), aligned.translate(_UNPADDED), 0)


def split_entries(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The sequences of tidied text, in order. One without a header has an empty one."""
    # A spreadsheet saves one column of FASTA with the empty cells beside it.
    if re.match(r"\s*\"?>.*[;,]\n.*[;,]$", text, re.MULTILINE):
        text = re.sub(r"(?m)[;,]+$", "", text)
    if " \n" in text:
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    before, *chunks = HEADER_START.split(f"\n{text}")
    yield from _headerless(_lines(before, 0), notes, above_header=bool(chunks))
    line = before.count("\n") + 1
    step = 1 if re.search(r"\S[^\S\n]*+\n[^\S\n]*+\S", text) else 2  # If double-spaced.
    for chunk in chunks:
        header, _, body = chunk.partition("\n")
        header = header.strip().removesuffix('"')
        if _is_plain(body):
            yield TextEntry(header, body, line + 1)
        else:
            yield from _under_header(header, _lines(body, line + 1), step, notes)
        line += chunk.count("\n") + 1


def parted(entry: TextEntry, answers: Answers) -> list[TextEntry]:
    """The entry whole or cut at its `starts`, as the user answered. Else raises the `Question`."""
    lines = _lines(entry.body, entry.line)
    parts = _cut(lines, [n for n, line in enumerate(lines) if line.number in entry.starts])
    if (subject := parts[1][0].text) not in answers:
        openings = ", ".join(f"{part[0].text.strip()[:10]}…" for part in parts[:4])
        raise Question(
            subject,
            f"Line {entry.starts[0]} could continue the sequence above it or start another.",
            ("One sequence", f"{len(parts)} sequences: {openings}"),
            "Put a >name line above each sequence, and leave no blank line inside one.",
        )
    return _entries(entry.header, parts if answers[subject] else [lines])


def _cut(lines: list[_Line], starts: list[int]) -> list[list[_Line]]:
    return [lines[start:stop] for start, stop in pairwise(sorted({0, *starts, len(lines)}))]


def _is_plain(body: str) -> bool:
    """Whether a body is, like nearly all, one evenly wrapped block with no words in it."""
    body = body.rstrip()
    last = body[body.rfind("\n") + 1 :]
    if " " in body or "\t" in body or '"' in body or last[:1] in "#;/`" or last.istitle():
        return False
    width = body.find("\n")
    if width < 0:
        return True
    # Where the line ends would be, if every line were as wide as the first.
    ends = body[width :: width + 1]
    return 0 < width <= _WIDEST_WRAP and ends == "\n" * body.count("\n")


def _lines(text: str, first: int) -> list[_Line]:
    numbered = enumerate(text.split("\n"), first)
    return [_Line(number, _QUOTED.sub(r"\1 ", line)) for number, line in numbered if line.strip()]


def _entry(header: str, lines: list[_Line], starts: tuple[int, ...] = ()) -> TextEntry:
    """Lines as one entry, with those between them left blank so that line numbers hold."""
    if not lines:
        return TextEntry(header, "", 0)
    texts, span = dict(lines), range(lines[0].number, lines[-1].number + 1)
    return TextEntry(header, "\n".join(texts.get(n, "") for n in span), span[0], starts=starts)


def _entries(header: str, parts: list[list[_Line]]) -> list[TextEntry]:
    """An entry for each part. The header is the first one's."""
    return [_entry("" if n else header, part) for n, part in enumerate(parts)]


def _under_header(header: str, lines: list[_Line], step: int, notes: list[str]) -> list[TextEntry]:
    """The sequence under a header, and any versions of it that lack headers of their own."""
    blocks = _blocks(lines, step)
    lines = [line for block in blocks for line in block]
    if prose := next((line for line in lines if is_prose(line.text) or _label(line)), None):
        fault = (
            f'Line {prose.number} ("{prose.text.strip()[:30]}") is text, not residues. '
            "Delete it, or start it with > if it names a sequence."
        )
        return [_entry(header, lines)._replace(fault=fault)]
    if lines and _is_wrapped(lines):
        blocks = _split_at_renumbering(lines)
    parts = [part for block in blocks for part in _split_at_restarts(block)]
    starts = tuple(part[0].number for part in parts[1:])
    if not all(_alike(*pair) for pair in pairwise(parts)):
        return [_entry(header, lines, starts)]
    notes += [f"Line {start} starts another sequence, which has no >name line." for start in starts]
    return _entries(header, parts or [[]])


def _headerless(lines: list[_Line], notes: list[str], above_header: bool) -> Iterator[TextEntry]:
    """Sequences with at most a title above each."""
    sections: list[tuple[str, list[_Line]]] = [("", [])]
    for line, below in zip(lines, [*lines[1:], _Line(0, "")], strict=False):
        is_chain_name = _CHAIN_NAME.fullmatch(line.text) and below.number == line.number + 1
        if _COMMENT.match(line.text):
            sections[-1][1].append(line)
        elif label := _label(line):
            rest = line.text.removeprefix(label).rjust(len(line.text))
            sections.append((label.strip(" \t:="), [line._replace(text=rest)]))
        elif is_chain_name or is_prose(line.text) or _ENTRY_NAME.fullmatch(line.text):
            sections.append((line.text.strip().rstrip(":"), []))
        else:
            sections[-1][1].append(line)
    for title, section in sections:
        blocks = _blocks(section)
        section = [line for block in blocks for line in block]
        amid_text = above_header or len(sections) > 2
        is_stray = amid_text and len(_letters(section)) < _SHORTEST_AMID_TEXT
        if not section or is_stray:
            if skipped := title or (section and section[0].text):
                notes.append(f'Skipped the text "{skipped.strip()[:40]}".')
            continue
        if all(len(block) == 1 for block in blocks) or _is_wrapped(section):
            blocks = _split_at_renumbering(section)
        entries = [entry for block in blocks for entry in _bare_block(block, notes, len(blocks))]
        if len(entries) > 1:
            notes.append(f"Read {len(entries):,} separate sequences that have no >name lines.")
        yield entries[0]._replace(header="_".join(title.replace(":", " ").split()))
        yield from entries[1:]


def _label(line: _Line) -> str:
    """The name before the residues of a line such as "Light chain: DIQMTQ...", if it has one."""
    match = _LABELLED.match(line.text)
    if not match or re.search(r"[\[{(]", match[1]) or re.search("[A-Z]{10}", match[1]):
        return ""
    is_name = is_prose(match[1]) or re.fullmatch(
        rf"\s*[a-z]{{2,9}}|{_CHAIN_NAME.pattern}", match[1]
    )
    return match[0] if is_name or re.fullmatch(r":\s+|=", match[2]) else ""


def _bare_block(lines: list[_Line], notes: list[str], block_count: int) -> list[TextEntry]:
    """Lines with nothing between them: one wrapped sequence, or one sequence each."""
    # A short first line may be a name, which `without_words` asks about.
    rest = lines[1:] if re.fullmatch(r"\s*[A-Za-z]{1,9}\s*", lines[0].text) else lines
    if len(rest) < 2 or _is_numbered(lines):
        return [_entry("", lines)]
    if _is_wrapped(rest) or (block_count > 1 and not _alike(lines[:1], lines[1:2])):
        notes.append(
            f"Lines {lines[0].number} to {lines[-1].number} were joined into one sequence. "
            "If they are several, put a >name line above each."
        )
        return [_entry("", lines)]
    are_long = (len(_letters([line])) > _WHOLE_LINE for line in lines)
    if _alike(lines[:1], lines[1:20]) or all(are_long):
        return [_entry("", [line]) for line in lines]
    return [_entry("", lines, tuple(line.number for line in rest[1:]))]


def _blocks(lines: list[_Line], step: int = 1) -> list[list[_Line]]:
    """Runs of lines between blank lines, without comments."""
    blocks: list[list[_Line]] = [[]]
    for before, line in pairwise([*lines[:1], *lines]):
        if line.number - before.number > step:
            blocks.append([])
        if not _COMMENT.match(line.text):
            blocks[-1].append(line)
    return [block for block in blocks if block]


def _split_at_restarts(lines: list[_Line]) -> list[list[_Line]]:
    """Split where a line opens as the first did, unless even wrapping shows it to be a repeat."""
    opening = _letters(lines[:1])[:_OPENING_RESIDUES]
    if len(opening) < _OPENING_RESIDUES or _is_even(lines):
        return [lines]
    return _cut(lines, [n for n, line in enumerate(lines) if _letters([line]).startswith(opening)])


def _split_at_renumbering(lines: list[_Line]) -> list[list[_Line]]:
    """Split where position numbers start again, be they beside their residues or below them."""
    numbers = [_NUMBER.findall(_bare([line]))[:1] for line in lines]
    first = next((n for n, number in enumerate(numbers) if number), 0)
    return _cut(lines, [n - first for n, at in enumerate(numbers) if at and at == numbers[first]])


def _is_numbered(lines: list[_Line]) -> bool:
    """Whether position numbers or three-letter codes show the lines to be one sequence."""
    return bool(THREE_LETTER.match(_bare(lines).lstrip()) or _NUMBER.findall(_bare(lines))[1:])


def _is_even(lines: list[_Line]) -> bool:
    """Whether all lines but the last have one width, at which a program might wrap."""
    *widths, last = (len(line.text.strip()) for line in lines)
    return len(set(widths)) == 1 and max(last, _NARROWEST_WRAP) <= widths[0] <= _WIDEST_WRAP


def _is_wrapped(lines: list[_Line]) -> bool:
    """Whether lines are cut to one width, as a program wraps one sequence."""
    # One full line is thin evidence, unless its width is one that programs use.
    usual = len(lines) > 2 or len("".join(lines[0].text.split())) in _USUAL_WRAPS
    return _is_numbered(lines) or (usual and _is_even(lines) and not _alike(lines[:1], lines[1:2]))


def _bare(lines: list[_Line]) -> str:
    return without_brackets("\n".join(line.text for line in lines))


def _letters(lines: list[_Line]) -> str:
    return merge_isoleucine(re.sub("[^A-WYZ]", "", _bare(lines).upper()))


def _alike(first: list[_Line], second: list[_Line]) -> bool:
    """Whether two stretches share so many k-mers that they are versions of one protein."""
    one, other = (set(_KMER.findall(_letters(lines))) for lines in (first, second))
    fewest = min(len(one), len(other))
    needed = max(_LEAST_SHARED_FRACTION * fewest, _FEWEST_SHARED_KMERS)
    return fewest >= _FEWEST_KMERS and len(one & other) >= needed
