"""BERT (Devlin et al. 2019), and the encoders that differ from it only in detail."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from .config import MAX_LAYERS, Config, attention_heads, setting, size
from .graph import FUSED, Graph
from .network import BARE, MASKED, MAX_WINDOW, READER, SPAN_LOGITS
from .onnx_network import OnnxNetwork, Shapes, with_biases
from .products import Source
from .quantization import Weights, rows_of


class Block(NamedTuple):
    """The names of a layer's parts."""

    query: str
    key: str
    value: str
    mix: str
    attention_norm: str
    expand: str
    contract: str
    output_norm: str


_FEED_FORWARD = ("intermediate.dense", "output.dense", "output.LayerNorm")
_BERT = Block(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm", *_FEED_FORWARD),
)
_MPNET = Block(
    *("attention.attn.q", "attention.attn.k", "attention.attn.v"),
    *("attention.attn.o", "attention.LayerNorm", *_FEED_FORWARD),
)
_DISTILBERT = Block(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"),
    *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_BLOCKS = dict.fromkeys(["bert", "electra", *_ROBERTAS], _BERT)
_BLOCKS |= {"mpnet": _MPNET, "distilbert": _DISTILBERT}
#: A masked language model's dense layer, its normalization, and the bias of its output layer.
_MASKED_HEADS = {
    "bert": (
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
    ),
    "distilbert": ("vocab_transform", "vocab_layer_norm", "vocab_projector.bias"),
    **dict.fromkeys(["mpnet", *_ROBERTAS], ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias")),
}
_POSITIONS = "embeddings.position_embeddings.weight"
SEGMENTS = "embeddings.token_type_embeddings.weight"
_RELATIVE_BIAS = "encoder.relative_attention_bias.weight"
_EMBEDDING_NORM, _PROJECTION = "embeddings.LayerNorm", "embeddings_project"
_SPAN_HEAD = "qa_outputs"
#: The operators that add a bias and apply an activation.
_GELUS = {"gelu": "BiasGelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu"}


class BertNetwork(OnnxNetwork):
    """BERT, RoBERTa, XLM-RoBERTa, CamemBERT, DistilBERT, ELECTRA or MPNet."""

    table = "embeddings.word_embeddings.weight"

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, weights, head)
        self._kind, self._n_heads = config["model_type"], attention_heads(config)
        self._epsilon = float(setting(config, "layer_norm_eps", 1e-12))
        self.width, self.n_layers = size(config, "hidden_size"), size(config, "num_hidden_layers")
        # RoBERTa and MPNet number their positions from after the padding piece's id.
        padding = size(config, "pad_token_id", 1, 0, self.n_pieces)
        first = 2 if self._kind == "mpnet" else padding + 1 if self._kind in _ROBERTAS else 0
        self._positions = rows_of(self.weights, _POSITIONS, slice(first, first + MAX_WINDOW))
        self.max_window = len(self._positions)

    @classmethod
    def supports(cls, config: Config, head: str) -> bool:
        kind, activation = config["model_type"], setting(config, "hidden_act", "gelu")
        is_tied = setting(config, "tie_word_embeddings", True)
        can_mask = kind in _MASKED_HEADS and is_tied and activation == "gelu"
        return (
            kind in _BLOCKS
            and activation in _GELUS
            and setting(config, "position_embedding_type", "absolute") == "absolute"
            and not setting(config, "is_decoder")
            and (head in (BARE, READER) or (head == MASKED and can_mask))
        )

    @classmethod
    def shapes(cls, config: Config, head: str) -> Shapes:
        kind, n_pieces = config["model_type"], size(config, "vocab_size")
        width, inner = size(config, "hidden_size"), size(config, "intermediate_size")
        narrow = size(config, "embedding_size", 128) if kind == "electra" else width
        n_positions = size(config, "max_position_embeddings", 512)
        shapes: Shapes = {cls.table: (n_pieces, narrow), _POSITIONS: (n_positions, narrow)}
        if kind == "mpnet":
            n_buckets = size(config, "relative_attention_num_buckets", 32, 32)
            shapes[_RELATIVE_BIAS] = (n_buckets, attention_heads(config))
        elif kind != "distilbert":
            shapes[SEGMENTS] = (size(config, "type_vocab_size", 2), narrow)
        modules: Shapes = {_EMBEDDING_NORM: (narrow,)}
        if narrow != width:
            modules[_PROJECTION] = (width, narrow)
        sizes = [*[(width, width)] * 4, (width,), (inner, width), (width, inner), (width,)]
        for layer in range(size(config, "num_hidden_layers", high=MAX_LAYERS)):
            modules.update(zip(_block(kind, layer), sizes, strict=True))
        if head == READER:
            modules[_SPAN_HEAD] = (2, width)
        elif head == MASKED:
            dense, norm, bias = _MASKED_HEADS[kind]
            modules[dense], modules[norm], shapes[bias] = (width, width), (width,), (n_pieces,)
        return shapes | with_biases(modules)

    def inputs(self, ids: Array, segments: Array | None) -> dict[str, Array]:
        weights, length = self.weights, ids.shape[1]
        embedded = rows_of(weights, self.table, ids)
        if SEGMENTS in weights:
            fits = segments is not None and segments.max() < len(weights[SEGMENTS])
            embedded += rows_of(weights, SEGMENTS, segments if fits else slice(1))
        embedded += self._positions[:length]
        if _RELATIVE_BIAS not in weights:
            return {"embedded": embedded}
        bias = rows_of(weights, _RELATIVE_BIAS, _buckets()[None, :length, :length])
        return {"embedded": embedded, "bias": np.ascontiguousarray(bias.transpose(0, 3, 1, 2))}

    def graph(self) -> Graph:
        graph = Graph()
        x = self._norm(graph, graph.input("embedded"), _EMBEDDING_NORM)
        if f"{_PROJECTION}.weight" in self.weights:
            x = self._linear(graph, x, _PROJECTION)
        bias = graph.input("bias") if _RELATIVE_BIAS in self.weights else ""
        for layer in range(self.n_layers):
            block = _block(self._kind, layer)
            x = self._attention(graph, x, block, bias)
            inner = self._linear(graph, x, block.expand, activated=True)
            found = self._product(graph, inner, Source.GELU, block.contract)
            x = self._add_and_norm(graph, found, block.contract, x, block.output_norm)
            graph.output(str(layer + 1), x)
        if self.head == READER:
            graph.output(SPAN_LOGITS, self._linear(graph, x, _SPAN_HEAD))
        elif self.head == MASKED:
            dense, norm, _ = _MASKED_HEADS[self._kind]
            x = self._linear(graph, self._at_places(graph, x), dense, activated=True)
            self._add_output_layer(graph, self._norm(graph, x, norm))
        return graph

    def _output_bias(self) -> Array:
        return self.weights[_MASKED_HEADS[self._kind][2]]

    def _attention(self, graph: Graph, x: str, block: Block, bias: str) -> str:
        parts = [block.query, block.key, block.value]
        found = [self._product(graph, x, Source.OUTLIERS, part) for part in parts]
        shifts = np.concatenate([self._module(part)[1] for part in parts])
        inputs: list[Any] = [*found, shifts, "", bias]
        attended = graph.add(FUSED + "MultiHeadAttention", *inputs, num_heads=self._n_heads)
        mixed = self._product(graph, attended, Source.OTHER, block.mix)
        return self._add_and_norm(graph, mixed, block.mix, x, block.attention_norm)

    def _linear(self, graph: Graph, x: str, module: str, activated: bool = False) -> str:
        gelu = FUSED + _GELUS[setting(self.config, "hidden_act", "gelu")]
        found = self._product(graph, x, Source.OUTLIERS, module)
        return graph.add(gelu if activated else "Add", found, self._module(module)[1])

    def _norm(self, graph: Graph, x: str, module: str) -> str:
        return graph.add("LayerNormalization", x, *self._module(module), epsilon=self._epsilon)

    def _add_and_norm(self, graph: Graph, x: str, linear: str, residual: str, norm: str) -> str:
        """Add a linear layer's bias and the residual to its product, and normalize the sum."""
        inputs = x, residual, *self._module(norm), self._module(linear)[1]
        return graph.add(FUSED + "SkipLayerNormalization", *inputs, epsilon=self._epsilon)


def _block(kind: str, layer: int) -> Block:
    stack = "transformer" if kind == "distilbert" else "encoder"
    return Block(*(f"{stack}.layer.{layer}.{part}" for part in _BLOCKS[kind]))


@cache
def _buckets() -> Array:
    """Return the bucket of each (query, key): exact when near, then by the distance's logarithm.

    These are T5's relative position buckets (Raffel et al. 2020), which MPNet uses.
    """
    offsets = np.arange(MAX_WINDOW) - np.arange(MAX_WINDOW)[:, None]
    far = 8 + (2 * np.log2(np.maximum(abs(offsets), 8) / 8)).astype(np.int64)
    return 16 * (offsets > 0) + np.where(abs(offsets) < 8, abs(offsets), np.minimum(far, 15))
