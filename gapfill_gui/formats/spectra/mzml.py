"""mzML, streamed. The few terms needed are known by accession, so no vocabulary is fetched."""

import zlib
from base64 import b64decode
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.spectra import Activation, Spectrum, strongest_peaks

# Accessions of the PSI-MS vocabulary.
_LEVEL, _TITLE, _PROFILE = "MS:1000511", "MS:1000796", "MS:1000128"
_SELECTED_MZ, _ISOLATED_MZ, _CHARGE = "MS:1000744", "MS:1000827", "MS:1000041"
_POSSIBLE_CHARGE = "MS:1000633"
_MZ_ARRAY, _INTENSITY_ARRAY = "MS:1000514", "MS:1000515"
_ZLIB, _UNCOMPRESSED = "MS:1000574", "MS:1000576"
_NUMPRESS = {"MS:1002312", "MS:1002313", "MS:1002314", "MS:1002746", "MS:1002747", "MS:1002748"}
_TYPES = {"MS:1000521": "<f4", "MS:1000523": "<f8", "MS:1000519": "<i4", "MS:1000522": "<i8"}
# Ways to fragment: by electrons and collisions together, by electrons, by collisions.
_BOTH = {"MS:1002631", "MS:1003181", "MS:1003182"}
_ELECTRONS = {"MS:1000598", "MS:1000250", "MS:1003294"}
_COLLISIONS = {"MS:1000133", "MS:1000422", "MS:1002481", "MS:1002678", "MS:1002679"}
# Set by hand: a small file must not unpack into an array that fills the memory.
_MAX_ARRAY_BYTES = 2**26

# The value of each accession.
Terms = dict[str, str]


def parse_mzml(stream: IO[bytes], name: str) -> Iterator[Spectrum]:
    """The MS2 spectra that name their precursor."""
    groups: dict[str, Terms] = {}
    try:
        for _, element in iterparse(stream):
            tag = element.tag
            if tag.endswith("referenceableParamGroup"):
                groups[element.get("id", "")] = _terms(element, groups)
            elif tag.endswith(("spectrum", "chromatogram")):
                terms = _terms(element, groups)
                if terms.get(_LEVEL) == "2" and (_SELECTED_MZ in terms or _ISOLATED_MZ in terms):
                    yield _spectrum(element, terms, groups, name)
                element.clear()
    except InputError:
        raise
    except (ParseError, ValueError, KeyError, IndexError, zlib.error) as error:
        raise InputError(f"{name} is truncated or damaged. Copy or convert it again.") from error


def _terms(element: Element, groups: dict[str, Terms]) -> Terms:
    """The first value of each accession anywhere under an element."""
    terms: Terms = {}
    for child in element.iter():
        if accession := child.get("accession"):
            terms.setdefault(accession, child.get("value", ""))
        elif reference := child.get("ref"):
            terms |= groups.get(reference, {})
    return terms


def _spectrum(element: Element, terms: Terms, groups: dict[str, Terms], name: str) -> Spectrum:
    arrays = {_MZ_ARRAY: np.empty(0), _INTENSITY_ARRAY: np.empty(0)}
    for array in element.iterfind("{*}binaryDataArrayList/*"):
        about = _terms(array, groups)
        for kind in arrays.keys() & about.keys():
            arrays[kind] = _decode(array.findtext("{*}binary", ""), about, name)
    mz, intensity = arrays.values()
    if _PROFILE in terms:
        mz, intensity = _centroids(mz, intensity)
    electrons, collisions = (terms.keys() & (kinds | _BOTH) for kinds in (_ELECTRONS, _COLLISIONS))
    path = f".//*[@accession='{_POSSIBLE_CHARGE}']"
    possible = element.findall(path) if _POSSIBLE_CHARGE in terms else []
    return Spectrum(
        terms.get(_TITLE) or element.get("id", ""),
        float(terms.get(_SELECTED_MZ) or terms[_ISOLATED_MZ]),
        _charge(terms.get(_CHARGE)),
        *strongest_peaks(mz, intensity),
        Activation.of(bool(electrons), bool(collisions)),
        tuple(sorted({_charge(term.get("value")) for term in possible} - {0})),
    )


def _charge(value: str | None) -> int:
    return abs(int(float(value or 0)))


def _decode(text: str, about: Terms, name: str) -> NDArray[np.float64]:
    if about.keys() & _NUMPRESS or not about.keys() & {_ZLIB, _UNCOMPRESSED}:
        raise InputError(
            f"{name} uses Numpress or another special compression. "
            "Convert it again with zlib compression, or to MGF."
        )
    data = b64decode(text)
    if data and _ZLIB in about:
        data = zlib.decompressobj().decompress(data, _MAX_ARRAY_BYTES)
    (kind,) = about.keys() & _TYPES.keys()
    return np.frombuffer(data, _TYPES[kind]).astype(np.float64)


def _centroids(
    mz: NDArray[np.float64], intensity: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each summit of a profile, at the vertex of the Gaussian through its three top points."""
    middle = intensity[1:-1]
    top = 1 + np.flatnonzero((middle > intensity[:-2]) & (middle >= intensity[2:]) & (middle > 0))
    before, at, after = (np.log(intensity[top + step].clip(1e-6)) for step in (-1, 0, 1))
    shift = (after - before) / (2 * (2 * at - before - after)).clip(1e-9)
    return mz[top] + shift * (mz[top + 1] - mz[top - 1]) / 2, intensity[top]
