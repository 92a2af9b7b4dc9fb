import hashlib
import threading

import huggingface_hub
import numpy as np
import pytest

from gapfill_gui.cath.sequence import esm, esm_files
from gapfill_gui.cli.main import main
from gapfill_gui.common.errors import Cancelled, InputError
from gapfill_gui.common.progress import Progress

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
WEIGHTS = b"stands in for the checkpoint"


@pytest.fixture
def model():
    if not esm_files.is_available():
        pytest.skip("ESM-2 has not been downloaded")
    return esm.language_model()


def test_embeddings_equal_those_of_transformers(model):
    transformers = pytest.importorskip("transformers")
    torch = pytest.importorskip("torch")
    try:
        name, offline = esm_files.REPOSITORY, {"local_files_only": True}
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **offline)
        reference = transformers.EsmModel.from_pretrained(name, **offline)
    except OSError:
        pytest.skip("the cache lacks ESM-2's configuration")
    sequences = [UBIQUITIN, "ACDEFGHIKLMNPQRSTVWYX" * 2]
    for sequence, ours in zip(sequences, model.embed(sequences), strict=True):
        with torch.no_grad():
            states = reference(
                **tokenizer(sequence, return_tensors="pt"), output_hidden_states=True
            )
        theirs = states.hidden_states[esm.LAYERS_USED][0, 1:-1].mean(0).numpy()
        assert np.linalg.norm(ours - theirs) < 0.002 * np.linalg.norm(theirs)


def test_a_sequence_past_the_context_is_read_whole_in_pieces(model, monkeypatch):
    halves = model.embed([UBIQUITIN[:38], UBIQUITIN[38:]])
    monkeypatch.setattr(esm, "MAX_CONTEXT", 50)
    np.testing.assert_allclose(model.embed([UBIQUITIN])[0], halves.mean(0), atol=1e-2)


def test_embedding_can_be_cancelled(model):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        model.embed([UBIQUITIN], progress)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A computer without the model. `hub(function)` sets what the download does."""
    monkeypatch.setenv("GAPFILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(esm_files, "SIZE_BYTES", len(WEIGHTS))
    monkeypatch.setattr(esm_files, "_SHA256", hashlib.sha256(WEIGHTS).hexdigest())
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *a, **k: None)

    def serve(download):
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *a, **k: download(**k))

    serve(lambda **_: pytest.fail("no download was expected"))
    return serve


def test_a_stalled_download_shows_its_progress_and_can_be_cancelled(hub):
    release, heard = threading.Event(), []

    def stall(tqdm_class, **_):
        tqdm_class(total=10**8).update(7 * 10**6)
        release.wait(30)

    def listen(done, total, message):
        heard.append((done, total))
        if done:
            progress.cancel()

    hub(stall)
    progress = Progress(listen)
    with pytest.raises(Cancelled):
        esm_files.obtain_checkpoint(progress)
    release.set()
    assert heard[-1] == (7, 136)


@pytest.mark.parametrize("delivered", [None, b"an error page"])
def test_a_failed_download_exits_1_and_the_offline_route_works(hub, tmp_path, capsys, delivered):
    def fail(**_):
        if not delivered:
            raise ConnectionError
        (tmp_path / "page").write_bytes(delivered)
        return tmp_path / "page"

    hub(fail)
    (tmp_path / "u.fasta").write_text(f">u\n{UBIQUITIN}\n")
    assert main(["classify", str(tmp_path / "u.fasta"), "--language-model"]) == 1
    assert "could not be downloaded" in capsys.readouterr().err
    assert main(["classify", str(tmp_path / "u.fasta")]) == 0
    assert "3.10 Roll" in capsys.readouterr().out


def test_a_folder_is_checked_and_then_needed_no_more(hub, tmp_path):
    checkpoint = tmp_path / esm_files.FILE_NAME
    with pytest.raises(InputError, match="holds no"):
        esm_files.adopt_folder(tmp_path)
    checkpoint.write_bytes(WEIGHTS[::-1])
    with pytest.raises(InputError, match="another model"):
        esm_files.adopt_folder(tmp_path)
    assert not esm_files.is_available()
    checkpoint.write_bytes(WEIGHTS)
    esm_files.adopt_folder(tmp_path)
    checkpoint.unlink()
    assert esm_files.obtain_checkpoint().read_bytes() == WEIGHTS
