"""What a file's name promises. It is believed only where opening every file would take too long."""

import re

_STRUCTURE_SUFFIX = r"\.(?:pdb\d*|ent|(?:mm)?cif|pqr)"
_FASTA_SUFFIX = r"\.(?:fasta|faa?|fas|pep|seq)"
_GZIP_END = r"(?:\.gz)?$"
_STRUCTURE_NAME = re.compile(_STRUCTURE_SUFFIX + _GZIP_END, re.IGNORECASE)
_FASTA_NAME = re.compile(_FASTA_SUFFIX + _GZIP_END, re.IGNORECASE)
_ALIGNMENT_NAME = re.compile(r"\.(?:a[23]m|afa|aln|mfa)" + _GZIP_END, re.IGNORECASE)
_TELLING_SUFFIX = re.compile(f"(?:{_STRUCTURE_SUFFIX}|{_FASTA_SUFFIX})?{_GZIP_END}", re.IGNORECASE)
_ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_VAGUE_NAME = re.compile(r"^[^.]+$|\.(?:txt|gz|dat|download)$", re.IGNORECASE)


def is_named_as_structure(name: str) -> bool:
    """Whether a file's name promises a structure, gzipped or not."""
    return bool(_STRUCTURE_NAME.search(name))


def is_named_as_fasta(name: str) -> bool:
    """Whether a file's name promises FASTA, gzipped or not."""
    return bool(_FASTA_NAME.search(name))


def is_named_as_archive(name: str) -> bool:
    """Whether a file is an archive to look into. Word files and projects are zip files too."""
    return bool(_ARCHIVE_NAME.search(name))


def is_named_as_alignment(name: str) -> bool:
    """Whether a file's name says that its dashes are padding."""
    return bool(_ALIGNMENT_NAME.search(name))


def is_vaguely_named(name: str) -> bool:
    """Whether a file's name leaves its kind open, as that of a page saved by a browser does."""
    return bool(_VAGUE_NAME.search(name))


def without_suffix(name: str) -> str:
    """A file's name without the suffix of a structure or of FASTA.

    >>> without_suffix("1ubq.pdb.gz"), without_suffix("P68871.2")
    ('1ubq', 'P68871.2')
    """
    return _TELLING_SUFFIX.sub("", name, count=1)
