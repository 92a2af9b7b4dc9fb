import gzip
import io
import tarfile
import zipfile

import pytest

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.formats.structures import sources
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader, list_sources
from tests.structures.entries import CAPSID

PDB = gzip.decompress(CAPSID.read_bytes())
STRUCTURES = ["assembly.pdb1", "job/model_2.CIF", "job/model_10.pdb.gz", "saved.txt"]
SIDECARS = [
    "job/scores.json", "job/query.a3m", "job/query.fasta", "job/plddt.png", "job/log.txt",
    "job/._model_2.cif", "__MACOSX/job/model_2.cif", "job/job_env/templates_101/1abc.cif",
    "job/templates/fold_job_template_hit_0_chains_a.cif",
]  # fmt: skip
CONTENTS = dict.fromkeys(STRUCTURES, PDB) | dict.fromkeys(SIDECARS, b">a\nMKV\n")


def write_zip(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def test_a_predictors_folder_gives_only_its_models_in_natural_order(tmp_path):
    for name, data in CONTENTS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    listing = list_sources([tmp_path])
    assert listing.sources == tuple(SourceFile(str(tmp_path / name)) for name in STRUCTURES)
    assert listing.notes == (f"Passed over 9 other files in {tmp_path}.",)


def test_a_zip_gives_the_same_also_from_inside_a_folder(tmp_path):
    path = write_zip(tmp_path / "result.zip", CONTENTS)
    expected = tuple(SourceFile(str(path), name) for name in STRUCTURES)
    assert list_sources([path]).sources == list_sources([tmp_path]).sources == expected
    with SourceReader() as reader:
        assert reader.read(expected[1]) == PDB


def test_a_folder_without_structures_gives_its_sequences(tmp_path):
    (tmp_path / "proteins.fasta").write_text(">a\nMKV\n")
    assert [source.name for source in list_sources([tmp_path]).sources] == ["proteins.fasta"]


def test_named_files_are_kept_as_given_and_once():
    assert list_sources(["./a.json", "./a.json"]).sources == (SourceFile("./a.json"),)


def test_limits_are_checked_before_anything_is_unpacked(tmp_path, monkeypatch):
    path = write_zip(tmp_path / "big.zip", {"a.pdb": bytes(2**21), "b.pdb": PDB})
    monkeypatch.setattr(sources, "MAX_FILE_MB", 1)
    with SourceReader() as reader, pytest.raises(LimitError, match="1 MB"):
        reader.read(SourceFile(str(path), "a.pdb"))
    monkeypatch.setattr(sources, "MAX_ZIPPED_FILES", 1)
    with pytest.raises(LimitError, match="1 files"):
        list_sources([path])


def test_a_damaged_member_is_named(tmp_path):
    path = write_zip(tmp_path / "result.zip", {"a.pdb": PDB})
    data = bytearray(path.read_bytes())
    data[200:220] = bytes(20)
    path.write_bytes(data)
    with SourceReader() as reader, pytest.raises(InputError, match=r"result.zip/a.pdb.*damaged"):
        reader.read(SourceFile(str(path), "a.pdb"))


def tarred(path, files):
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["proteome.tar", "proteome.tar.gz"])
def test_a_tar_gives_each_model_once_in_its_own_order(tmp_path, name):
    long = f"{'deep/' * 30}model_2.cif"
    files = {
        "./AF-B-F1-model_v4.cif.gz": b"twin",
        "./AF-B-F1-model_v4.pdb.gz": b"first",
        long: b"second",
        "AF-A-F1-model_v4.cif.gz": b"third",
        "README": b"words",
    }
    sources = list_sources([tarred(tmp_path / name, files)]).sources
    with SourceReader() as reader:
        assert [reader.read(source) for source in sources] == [b"first", b"second", b"third"]
        assert reader.read(sources[0], 2) == b"fi"


def test_a_replaced_tar_is_not_read_where_the_old_one_had_its_files(tmp_path):
    path = tarred(tmp_path / "models.tar", {"a.pdb": b"old a", "b.pdb": b"old b"})
    sources = list_sources([path]).sources
    tarred(path, {"b.pdb": b"new b" * 200, "a.pdb": b"new a"})
    with SourceReader() as reader:
        assert [reader.read(source, 5) for source in sources[::-1]] == [b"new b", b"new a"]


def test_a_cut_off_tar_is_named_as_one(tmp_path):
    path = tarred(tmp_path / "models.tar", {"a.pdb": b"a" * 5000, "b.pdb": b"b"})
    path.write_bytes(path.read_bytes()[:3000])
    with SourceReader() as reader, pytest.raises(InputError, match="incomplete"):
        reader.members(list_sources([path]).sources[0].path)


def test_a_folder_of_structures_that_are_not_read_keeps_them_for_their_advice(tmp_path):
    (tmp_path / "model.bcif").touch()
    assert [source.name for source in list_sources([tmp_path]).sources] == ["model.bcif"]
