"""Reading a file of fragment spectra."""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, cast

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import GZIP_MAGIC, read_text
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.spectra.mgf import parse_mgf
from gapfill_gui.formats.spectra.mzml import parse_mzml
from gapfill_gui.sequences.spectra import MAX_SPECTRA, Spectrum

_CONVERT = "Convert it to mzML or MGF, for instance with ProteoWizard's msconvert."
_THERMO_RAW = b"\x01\xa1F\x00i\x00n\x00n"


def read_spectra(path: Path, progress: Progress = UNWATCHED) -> list[Spectrum]:
    """The MS2 spectra of an MGF or mzML file, gzipped or not."""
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
    # mzML runs to several gigabytes, most of it survey scans, so it is never read whole.
    with path.open("rb") as raw:
        packed = raw.peek(2).startswith(GZIP_MAGIC)
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw
        head = stream.read(4096)
        stream.seek(0)
        if b"<mzML" in head or b"<indexedmzML" in head:
            size = path.stat().st_size
            for spectrum in parse_mzml(stream, path.name):
                progress.report(raw.tell() >> 10, size >> 10, f"Reading {path.name}")
                yield spectrum
            return
    if head.startswith(_THERMO_RAW) or b"<mzXML" in head:
        raise InputError(f"{path.name} is an instrument's raw file or mzXML. {_CONVERT}")
    text = read_text(path)
    if "BEGIN IONS" not in text:
        raise InputError(f"{path.name} is neither MGF nor mzML. {_CONVERT}")
    yield from parse_mgf(text, path.name, progress)
