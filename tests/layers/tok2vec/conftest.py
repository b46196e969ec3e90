import pytest

from tests.layers.toy import save_encoder

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] . a owl ##s hunt mice at night in london was born"


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny transformer with random weights and no dropout."""
    return save_encoder(
        tmp_path_factory.mktemp("bert"),
        PIECES.split(),
        max_position_embeddings=32,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )


@pytest.fixture(params=["cnn", "bilstm", "transformer"])
def name(request):
    """Each kind of encoder."""
    if request.param == "bilstm":
        pytest.importorskip("torch")
    return str(request.getfixturevalue("bert")) if request.param == "transformer" else request.param
