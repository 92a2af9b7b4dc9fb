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
# ESM-2's tokens, in its own order.
VOCABULARY = [
    "<cls>",
    "<pad>",
    "<eos>",
    "<unk>",
    *"LAGVSERTIDPKQNFYMHWCXBUZO.-",
    "<null>",
    "<mask>",
]


def tiny_reference():
    """ESM-2 as `transformers` runs it, narrow, with random weights that are far from zero."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    configuration = transformers.EsmConfig(
        vocab_size=len(VOCABULARY),
        hidden_size=80,
        intermediate_size=48,
        num_hidden_layers=12,
        num_attention_heads=20,
        position_embedding_type="rotary",
        layer_norm_eps=1e-5,
        emb_layer_norm_before=False,
        token_dropout=True,
        pad_token_id=VOCABULARY.index("<pad>"),
        mask_token_id=VOCABULARY.index("<mask>"),
    )
    torch.manual_seed(0)
    reference = transformers.EsmModel(configuration, add_pooling_layer=False).eval()
    for parameter in reference.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return reference


def from_reference(reference):
    tensors = {f"esm.{name}": tensor.numpy() for name, tensor in reference.state_dict().items()}
    frequencies = next(tensor for name, tensor in reference.named_buffers() if "inv_freq" in name)
    tensors["esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq"] = frequencies.numpy()
    return esm.LanguageModel(tensors)


@pytest.fixture(scope="module")
def model():
    return from_reference(tiny_reference())


def assert_embeds_alike(model, reference):
    torch = pytest.importorskip("torch")
    sequences = [UBIQUITIN, "ACDEFGHIKLMNPQRSTVWYX" * 2]
    for sequence, ours in zip(sequences, model.embed(sequences), strict=True):
        tokens = torch.tensor([[VOCABULARY.index(each) for each in ("<cls>", *sequence, "<eos>")]])
        with torch.no_grad():
            states = reference(tokens, torch.ones_like(tokens), output_hidden_states=True)
        theirs = states.hidden_states[esm.LAYERS_USED][0, 1:-1].mean(0).numpy()
        assert np.linalg.norm(ours - theirs) < 0.002 * np.linalg.norm(theirs)


def test_tiny_random_weights_embed_as_in_transformers(model):
    assert_embeds_alike(model, tiny_reference())


def test_the_published_weights_embed_as_in_transformers():
    if not esm_files.is_available():
        pytest.skip("ESM-2 has not been downloaded")
    transformers = pytest.importorskip("transformers")
    try:
        name = esm_files.REPOSITORY
        reference = transformers.EsmModel.from_pretrained(name, local_files_only=True)
    except OSError:
        pytest.skip("the cache lacks ESM-2's configuration")
    assert_embeds_alike(esm.language_model(), reference)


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
