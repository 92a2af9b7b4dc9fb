"""Reading a file of fragment spectra."""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, cast

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import GZIP_MAGIC, read_text
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.kinds import AS_MZML, UNSIGNED_FORMATS, FileFormat, identify_file
from gapfill_gui.formats.spectra.mgf import parse_mass_list, parse_mgf
from gapfill_gui.formats.spectra.mzml import parse_mzml
from gapfill_gui.sequences.spectra import MAX_SPECTRA, Spectrum


def read_spectra(path: str | Path, progress: Progress = UNWATCHED) -> list[Spectrum]:
    """The MS2 spectra of an MGF, mzML or msalign file or of a list of masses, gzipped or not."""
    path = Path(path)
    try:
        found = (spectrum for spectrum in _parse(path, progress) if len(spectrum.mz))
        spectra = list(islice(found, MAX_SPECTRA + 1))
    except (EOFError, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name} is truncated or damaged. Copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(spectra) > MAX_SPECTRA:
        raise LimitError(path.name, MAX_SPECTRA, "spectra")
    if not spectra:
        raise InputError(f"{path.name} holds no fragment (MS2) spectra.")
    return spectra


def _parse(path: Path, progress: Progress) -> Iterator[Spectrum]:
    identity = identify_file(path)
    if identity.format is FileFormat.MZML:
        return _stream_mzml(path, progress)
    if identity.format is FileFormat.MGF:
        return parse_mgf(read_text(path), path.name, progress)
    if identity.format is FileFormat.MASS_LIST:
        return iter([parse_mass_list(read_text(path), path.name)])
    if identity.format in UNSIGNED_FORMATS:
        raise InputError(
            f"{path.name} is neither MGF nor mzML, nor msalign or a list of five or more masses. "
            f"{AS_MZML}"
        )
    raise identity.refusal(path.name)


def _stream_mzml(path: Path, progress: Progress) -> Iterator[Spectrum]:
    # mzML runs to several gigabytes, most of it survey scans, so it is never read whole.
    kilobytes = path.stat().st_size // 1024
    with path.open("rb") as raw:
        packed = raw.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC)
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw
        for spectrum in parse_mzml(stream, path.name):
            progress.report(raw.tell() // 1024, kilobytes, f"Reading {path.name}")
            yield spectrum
