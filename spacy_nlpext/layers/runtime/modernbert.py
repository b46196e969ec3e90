"""ModernBERT (Warner et al. 2024): rotary positions, local attention and gated GELUs."""

import numpy as np

from ...core.arrays import Array
from .config import MAX_LAYERS, Config, attention_heads, setting, size
from .graph import FUSED, Graph
from .network import BARE, MAX_WINDOW
from .onnx_network import OnnxNetwork, Shapes
from .products import Source
from .quantization import Weights, rows_of

_GLOBAL, _LOCAL = "full_attention", "sliding_attention"
#: Each kind of layer's base of rotation, by default and as older configs name it.
_BASES = {_GLOBAL: (160_000.0, "global_rope_theta"), _LOCAL: (10_000.0, "local_rope_theta")}
_UNUSUAL = ("norm_bias", "attention_bias", "mlp_bias", "rope_scaling", "head_dim")


class ModernBertNetwork(OnnxNetwork):
    """The bare encoder, with no biases, as it is published."""

    table = "embeddings.tok_embeddings.weight"

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, weights, head)
        self.width, self.n_layers = size(config, "hidden_size"), size(config, "num_hidden_layers")
        self.max_window = min(size(config, "max_position_embeddings", 8192), MAX_WINDOW)
        self._n_heads, self._reach = (
            attention_heads(config),
            size(config, "local_attention", 128) // 2,
        )
        self._epsilon = float(setting(config, "norm_eps", 1e-5))
        period = size(config, "global_attn_every_n_layers", 3)
        usual = [_LOCAL if layer % period else _GLOBAL for layer in range(self.n_layers)]
        self._kinds = setting(config, "layer_types", usual)
        if len(self._kinds) < self.n_layers or not set(self._kinds) <= _BASES.keys():
            raise ValueError("its layer_types do not fit its layers")
        self._angles = {kind: self._rotation_angles(kind) for kind in _BASES}

    @classmethod
    def supports(cls, config: Config, head: str) -> bool:
        if config["model_type"] != "modernbert" or head != BARE:
            return False
        return (
            setting(config, "hidden_activation", "gelu") == "gelu"
            and not any(map(config.get, _UNUSUAL))
            and all(_rope(config, kind).get("rope_type", "default") == "default" for kind in _BASES)
        )

    @classmethod
    def shapes(cls, config: Config, head: str) -> Shapes:
        width, inner = size(config, "hidden_size"), size(config, "intermediate_size")
        modules: Shapes = {"embeddings.norm": (width,), "final_norm": (width,)}
        block: Shapes = {
            "attn_norm": (width,),
            "attn.Wqkv": (3 * width, width),
            "attn.Wo": (width, width),
            "mlp_norm": (width,),
            "mlp.Wi": (2 * inner, width),
            "mlp.Wo": (width, inner),
        }
        for layer in range(size(config, "num_hidden_layers", high=MAX_LAYERS)):
            modules |= {f"layers.{layer}.{part}": shape for part, shape in block.items()}
        del modules["layers.0.attn_norm"]
        shapes = {f"{module}.weight": shape for module, shape in modules.items()}
        return shapes | {cls.table: (size(config, "vocab_size"), width)}

    def inputs(self, ids: Array, segments: Array | None) -> dict[str, Array]:
        places = np.arange(ids.shape[1])
        is_far = abs(places - places[None, None, :, None]) > self._reach
        return {
            "embedded": rows_of(self.weights, self.table, ids),
            "far": is_far * np.float32(-1e30),
        }

    def graph(self) -> Graph:
        graph = Graph()

        def norm(x: str, module: str) -> str:
            scale = self.weights[f"{module}.weight"]
            return graph.add("LayerNormalization", x, scale, epsilon=self._epsilon)

        def linear(x: str, module: str, source: Source = Source.OUTLIERS) -> str:
            return self._product(graph, x, source, module)

        x, far = norm(graph.input("embedded"), "embeddings.norm"), graph.input("far")
        for layer, kind in enumerate(self._kinds[: self.n_layers]):
            at = f"layers.{layer}."
            parts = linear(norm(x, at + "attn_norm") if layer else x, at + "attn.Wqkv")
            query, key, value = graph.split(parts, 3)
            inputs = self._rotate(graph, query, kind), self._rotate(graph, key, kind), value
            mask = "", "", far if kind == _LOCAL else ""
            operator = FUSED + "MultiHeadAttention"
            attended = graph.add(operator, *inputs, *mask, num_heads=self._n_heads)
            x = graph.add("Add", x, linear(attended, at + "attn.Wo", Source.OTHER))
            inner, gate = graph.split(linear(norm(x, at + "mlp_norm"), at + "mlp.Wi"), 2)
            gated = graph.add("Mul", graph.add(FUSED + "Gelu", inner), gate)
            x = graph.add("Add", x, linear(gated, at + "mlp.Wo"))
            graph.output(str(layer + 1), x if layer + 1 < self.n_layers else norm(x, "final_norm"))
        return graph

    def _rotate(self, graph: Graph, x: str, kind: str) -> str:
        angles, first = self._angles[kind], np.zeros(1, np.int64)
        inputs = x, first, np.cos(angles), np.sin(angles)
        return graph.add(FUSED + "RotaryEmbedding", *inputs, num_heads=self._n_heads)

    def _rotation_angles(self, kind: str) -> Array:
        """Return the angle of each position and pair of channels (Su et al. 2021, "RoFormer")."""
        usual, older_name = _BASES[kind]
        base = _rope(self.config, kind).get("rope_theta", setting(self.config, older_name, usual))
        head_width = self.width // self._n_heads
        if not base > 0 or head_width % 2:
            raise ValueError("its rotary positions need a positive base and heads of even width")
        rates = float(base) ** -(np.arange(0, head_width, 2) / head_width)
        return np.outer(np.arange(self.max_window), rates).astype(np.float32)


def _rope(config: Config, kind: str) -> Config:
    return setting(config, "rope_parameters", {}).get(kind) or {}
