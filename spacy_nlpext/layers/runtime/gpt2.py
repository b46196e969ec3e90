"""GPT-2 (Radford et al. 2019), as a language model."""

from ...core.arrays import Array
from .config import MAX_LAYERS, Config, attention_heads, setting, size
from .graph import FUSED, Graph
from .network import CAUSAL
from .onnx_network import OnnxNetwork, Shapes, with_biases
from .quantization import Weights, rows_of

_POSITIONS = "wpe.weight"
_USUAL = {
    "hidden_act": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


class Gpt2Network(OnnxNetwork):
    """Its matrices are stored as ``[inputs, outputs]``, and multiplied in float32."""

    table = "wte.weight"

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, weights, head)
        self._n_heads = attention_heads(config)
        self._epsilon = float(setting(config, "layer_norm_epsilon", 1e-5))
        self.max_window, self.width = self.weights[_POSITIONS].shape
        self.n_layers = size(config, "num_hidden_layers")

    @classmethod
    def supports(cls, config: Config, head: str) -> bool:
        is_usual = all(setting(config, name, value) == value for name, value in _USUAL.items())
        return config["model_type"] == "gpt2" and head == CAUSAL and is_usual

    @classmethod
    def shapes(cls, config: Config, head: str) -> Shapes:
        width = size(config, "hidden_size")
        inner = size(config, "intermediate_size", 4 * width)
        shapes: Shapes = {
            cls.table: (size(config, "vocab_size"), width),
            _POSITIONS: (size(config, "max_position_embeddings", 1024), width),
            **with_biases({"ln_f": (width,)}),
        }
        block: Shapes = {
            "ln_1": (width,),
            "attn.c_attn": (width, 3 * width),
            "attn.c_proj": (width, width),
            "ln_2": (width,),
            "mlp.c_fc": (width, inner),
            "mlp.c_proj": (inner, width),
        }
        for layer in range(size(config, "num_hidden_layers", high=MAX_LAYERS)):
            for part, shape in block.items():
                shapes |= {f"h.{layer}.{part}.weight": shape, f"h.{layer}.{part}.bias": shape[-1:]}
        return shapes

    def inputs(self, ids: Array, segments: Array | None) -> dict[str, Array]:
        positions = rows_of(self.weights, _POSITIONS, slice(ids.shape[1]))
        return {"embedded": rows_of(self.weights, self.table, ids) + positions}

    def graph(self) -> Graph:
        graph = Graph()

        def norm(x: str, module: str) -> str:
            return graph.add("LayerNormalization", x, *self._module(module), epsilon=self._epsilon)

        def linear(x: str, module: str, adder: str = "Add") -> str:
            found = graph.add("MatMul", x, rows_of(self.weights, f"{module}.weight"))
            return graph.add(adder, found, self.weights[f"{module}.bias"])

        x = graph.input("embedded")
        for layer in range(self.n_layers):
            at = f"h.{layer}."
            parts = graph.split(linear(norm(x, at + "ln_1"), at + "attn.c_attn"), 3)
            operator = FUSED + "MultiHeadAttention"
            attended = graph.add(operator, *parts, num_heads=self._n_heads, unidirectional=1)
            x = graph.add("Add", x, linear(attended, at + "attn.c_proj"))
            inner = linear(norm(x, at + "ln_2"), at + "mlp.c_fc", FUSED + "FastGelu")
            x = graph.add("Add", x, linear(inner, at + "mlp.c_proj"))
        self._add_output_layer(graph, norm(self._at_places(graph, x), "ln_f"))
        return graph
