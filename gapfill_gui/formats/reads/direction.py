"""Which way a table's residue scores run, where nothing in the file says."""

from collections import Counter
from collections.abc import Mapping, Sequence

# By hand: the length of a stretch that two reads seldom share by chance.
_WORD = 6


def run_forwards(scores: Mapping[str, Sequence[float]]) -> bool:
    """Whether, for most of these distinct reads, the scores fit better as written than reversed.

    Residues that another read bears out are the likelier to be right, and so to score high. False
    if no read tells.

    >>> falling = [0.9] * 6 + [0.1] * 2
    >>> run_forwards({"DIQMTQAG": falling, "DIQMTQGA": falling})
    True
    >>> run_forwards({"AGDIQMTQ": falling, "GADIQMTQ": falling})
    False
    """
    holding = Counter(word for read in scores for word in {*_words(read)})
    votes = 0
    for read, values in scores.items():
        starts = [start for start, word in enumerate(_words(read)) if holding[word] > 1]
        shared = {at for start in starts for at in range(start, start + _WORD)}
        if values and len(shared) < len(read):
            lead = sum(values[at] - values[-1 - at] for at in shared)
            votes += (lead > 0) - (lead < 0)
    return votes > 0


def _words(read: str) -> list[str]:
    return [read[start : start + _WORD] for start in range(len(read) - _WORD + 1)]
