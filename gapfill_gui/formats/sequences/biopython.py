"""Calling Biopython's parsers, and saying in the user's words why one failed.

Every caller imports its parser only when it is needed: that takes longer than reading most files.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from gapfill_gui.common.errors import InputError

CUT_OFF = "The file is cut off. Download or copy it again."


@contextmanager
def parsing() -> Iterator[None]:
    """Turns whatever a parser raises in the block into an `InputError`."""
    from Bio import BiopythonParserWarning

    # They are about annotations, or about lengths, which the readers check. `catch_warnings` is
    # not safe on a worker thread.
    warnings.filterwarnings("ignore", category=BiopythonParserWarning)
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # From ValueError to a bare AssertionError, in a programmer's words.
        raise InputError(
            "It is cut off or damaged. Download or copy it again, or export it as FASTA."
        ) from error
