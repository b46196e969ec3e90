import pytest

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] . a owl ##s hunt mice at night in london was born"


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny transformer with random weights and no dropout."""
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch").manual_seed(0)
    path, pieces = tmp_path_factory.mktemp("bert"), PIECES.split()
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=32,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(path)
    return path


@pytest.fixture(params=["cnn", "bilstm", "transformer"])
def name(request):
    """Each kind of encoder."""
    if request.param == "bilstm":
        pytest.importorskip("torch")
    return str(request.getfixturevalue("bert")) if request.param == "transformer" else request.param
