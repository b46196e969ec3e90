"""The network: a bidirectional recurrent encoder, and a recurrent decoder that attends and copies.

Attention is additive (Bahdanau et al. 2015), with several heads over one hidden layer. It follows
each decoder layer and feeds the next, not the same layer's next step, so training computes it for
all steps at once. One more head points at a source piece to copy, and a gate mixes that with the
vocabulary (See et al. 2017). One embedding table serves source, target and output.
A search on a CPU runs the same network from `packed`.

Shapes: B sequences, S source pieces, T target pieces (in a search, hypotheses), W width.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .recurrence import Recurrent
from .shape import END, N_HEADS, NEVER_COPY, PADDING, Shape

Noise = Callable[[Tensor], Tensor]


def no_noise(values: Tensor) -> Tensor:
    """Stand in for dropout outside training."""
    return values


class Memory(NamedTuple):
    """A batch of encoded sources."""

    pieces: Tensor  # (B, S)
    mask: Tensor  # (B, 1, 1, S): 0, or minus infinity on padding
    keys: Tensor  # (B, layers, S, W / 2)
    values: Tensor  # (B, layers, heads, S, W / heads), float32

    def select(self, rows: Tensor) -> "Memory":
        """Keep these sequences."""
        return Memory(*(part.index_select(0, rows) for part in self))


class Decoded(NamedTuple):
    """What the decoder knows at each of (B, T) places."""

    hidden: Tensor  # (B, T, W)
    attention: Tensor  # (B, heads, T, S), of the last layer
    pointer: Tensor  # (B, T, S): which source piece to copy
    gate: Tensor  # (B, T): the log-odds of generating rather than copying
    states: list[Tensor]

    def focus(self) -> Tensor:
        """Return (B, T, S) weights: attention as far as it generates, else the pointer."""
        return torch.lerp(self.pointer, self.attention.mean(1), self.gate.sigmoid().unsqueeze(-1))


class _LogPartition(torch.autograd.Function):
    """log Σ exp(hidden · table + bias) for each row, with one pass over the large matrix."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, likely: Tensor) -> Tensor:
        logits = torch.addmm(bias, hidden, table.T)
        probabilities = logits.softmax(-1)
        ctx.save_for_backward(hidden, table, probabilities)
        # Any one column gives the sum away, as long as its probability has not underflowed.
        column = likely.unsqueeze(1)
        share = probabilities.gather(1, column).float().clamp_min(1e-37)
        return (logits.gather(1, column).float() - share.log()).squeeze(1)

    @staticmethod
    def backward(ctx: Any, d_sums: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        hidden, table, probabilities = ctx.saved_tensors
        scale = d_sums.to(hidden.dtype).unsqueeze(1)
        d_table = probabilities.T @ (hidden * scale)
        return (probabilities @ table).mul_(scale), d_table, (scale.T @ probabilities)[0], None


class _DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.recurrent_norm = nn.LayerNorm(shape.width)
        self.recurrent = Recurrent(shape.cell, shape.width, 1)
        self.query_norm = nn.LayerNorm(shape.width)
        self.query = nn.Linear(shape.width, shape.width // 2)
        self.heads = nn.Parameter(torch.empty(N_HEADS + 1, shape.width // 2))
        self.slopes = nn.Parameter(torch.empty(N_HEADS + 1))

    def scores(self, stream: Tensor, keys: Tensor, distances: Tensor) -> Tensor:
        """Return (B, heads + 1, T, S) scores. The sigmoid is a tanh, but for scale and shift."""
        queries = self.query(self.query_norm(stream)) * 2
        hidden = (queries.unsqueeze(2) + keys.unsqueeze(1)).sigmoid_()
        scores = functional.linear(hidden, self.heads * 4).permute(0, 3, 1, 2).float()
        return scores - (4 * self.slopes.float())[:, None, None] * distances


class Network(nn.Module):
    """Pieces below `n_outputs` can be generated; the others can only be read and copied."""

    def __init__(self, shape: Shape, n_pieces: int, n_outputs: int) -> None:
        super().__init__()
        width, depth = shape.width, shape.decoder_depth
        self.shape, self.n_outputs = shape, n_outputs
        self.table = nn.Parameter(torch.empty(n_pieces, width))
        self.output_bias = nn.Parameter(torch.empty(n_outputs))
        self.encoder_norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(shape.encoder_depth))
        self.encoder = nn.ModuleList(Recurrent(shape.cell, width, 2) for _ in self.encoder_norms)
        self.memory_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(_DecoderLayer(shape) for _ in range(depth))
        self.keys = nn.Linear(width, depth * width // 2, bias=False)
        self.values = nn.Linear(width, depth * width, bias=False)
        self.bridge = nn.Linear(width, depth * self.decoder[0].recurrent.state_size)
        self.readout_norm = nn.LayerNorm(width)
        self.readout_in = nn.Linear(width, 2 * width)
        self.readout_out = nn.Linear(2 * width, width)
        self.output_norm = nn.LayerNorm(width)
        self.switches = nn.Linear(width, 3)

    @torch.no_grad()
    def randomize(self, seed: int) -> None:
        """Draw the first weights, from a generator of their own."""
        random = torch.Generator().manual_seed(seed)
        for name, weights in self.named_parameters():
            if weights.ndim == 1:
                weights.fill_("norm" in name and name.endswith("weight"))
            else:
                weights.normal_(0, weights.shape[1] ** -0.5, generator=random)
        self.table *= 0.5
        # Attention starts by passing source embeddings on, and by preferring the diagonal.
        identities = torch.eye(self.shape.width).repeat(len(self.decoder), 1)
        self.values.weight.mul_(0.3).add_(identities)
        for layer in self.decoder:
            layer.slopes += torch.tensor([0.5, 0.25, 0.5, 0.25, 0.0])
        self.switches.weight *= 0.1
        self.switches.bias += 2

    def encode(self, pieces: Tensor, noise: Noise = no_noise) -> tuple[Memory, list[Tensor]]:
        """Read (B, S) sources; return them encoded, and each decoder layer's first state."""
        padding = pieces == PADDING
        stream = noise(self._embed(pieces.T))
        for norm, layer in zip(self.encoder_norms, self.encoder, strict=True):
            stream = stream + noise(layer.both_ways(norm(stream), padding.T))
        encoded = self.memory_norm(stream.transpose(0, 1))
        present = (~padding).unsqueeze(-1)
        mean = (encoded * present).sum(1, dtype=torch.float32) / present.sum(1)
        depth = len(self.decoder)
        states = self.bridge(mean.to(encoded.dtype)).tanh().chunk(depth, -1)
        keys = (self.keys(encoded) * 2).unflatten(-1, (depth, -1)).transpose(1, 2)
        values = self.values(encoded).unflatten(-1, (depth, N_HEADS, -1)).permute(0, 2, 3, 1, 4)
        mask = torch.where(padding, -torch.inf, 0.0)[:, None, None]
        values = values.to(torch.float32, memory_format=torch.contiguous_format)
        return Memory(pieces, mask, keys, values), list(states)

    def decode(
        self,
        memory: Memory,
        states: list[Tensor],
        last: Tensor,
        before_last: Tensor,
        *,
        step: int | None = None,
        noise: Noise = no_noise,
    ) -> Decoded:
        """Advance over the (B, T) pieces `last`, each of which came after `before_last`.

        They follow each other, or with `step` are that step of T hypotheses a source.
        """
        stream = noise(self._embed(last))
        next_states = []
        places = torch.arange(max(last.shape[1], memory.pieces.shape[1]), device=last.device)
        steps = places[: last.shape[1], None] if step is None else step
        distances = ((places[: memory.pieces.shape[1]] - steps) ** 2 / 9).log1p()
        layers = zip(self.decoder, states, memory.keys.unbind(1), memory.values.unbind(1))  # noqa: B905
        for layer, state, keys, values in layers:
            inputs = layer.recurrent_norm(stream)
            if step is not None:
                outputs, state = layer.recurrent(inputs.flatten(0, 1).unsqueeze(0), state)
                stream = stream + outputs.view_as(stream)
            else:
                outputs, state = layer.recurrent(inputs.transpose(0, 1).contiguous(), state)
                stream = stream + noise(outputs).transpose(0, 1)
            next_states.append(state)
            scores, pointer = (layer.scores(stream, keys, distances) + memory.mask).split(
                N_HEADS, 1
            )
            attention = scores.softmax(-1)
            context = (attention @ values).to(stream.dtype).transpose(1, 2).flatten(2)
            stream = stream + noise(context)
        readout = self.readout_in(self.readout_norm(stream)).relu_()
        hidden = self.output_norm(stream + noise(self.readout_out(readout)))
        gate, after_one, after_two = self.switches(hidden).float().unsqueeze(-1).unbind(-2)
        # A copy usually goes on where it left off, also through pieces that training never saw.
        source = functional.pad(memory.pieces, (2, 0), value=END).unsqueeze(1)
        follows = source[..., 1:-1] == last.unsqueeze(-1)
        follows_both = follows & (source[..., :-2] == before_last.unsqueeze(-1))
        pointer = pointer.squeeze(1) + after_one * follows + after_two * follows_both
        gate = gate.squeeze(-1) if self.shape.copy else torch.full_like(gate[..., 0], NEVER_COPY)
        return Decoded(hidden, attention, pointer.softmax(-1), gate, next_states)

    def logits(self, hidden: Tensor) -> Tensor:
        """Score each piece that can be generated."""
        return functional.linear(hidden, self.table[: self.n_outputs], self.output_bias)

    def forward(
        self, sources: Tensor, targets: Tensor, noise: Noise = no_noise
    ) -> tuple[Tensor, Tensor]:
        """Return the log-probability of each of (B, T) target pieces; padding gets 0.

        The second result is the mean log-probability over the vocabulary, for label smoothing.
        """
        memory, states = self.encode(sources, noise)
        shifted = functional.pad(targets, (2, 0), value=END)
        decoded = self.decode(memory, states, shifted[:, 1:-1], shifted[:, :-2], noise=noise)
        hidden, bias = decoded.hidden.flatten(0, 1), self.output_bias
        table = self.table[: self.n_outputs]
        wanted = targets.flatten().clamp(0, self.n_outputs - 1)
        log_sums = _LogPartition.apply(hidden, table, bias, wanted)
        rows = functional.embedding(wanted, table)
        logits = (hidden.float() * rows.float()).sum(-1) + bias.float()[wanted]
        mean_logits = hidden.float() @ table.mean(0).float() + bias.float().mean()
        generated = (logits - log_sums).view_as(targets) + functional.logsigmoid(decoded.gate)
        generated = generated.masked_fill(targets >= self.n_outputs, -80.0)
        pointed = (decoded.pointer * (sources.unsqueeze(1) == targets.unsqueeze(-1))).sum(-1)
        copied = (pointed + 1e-20).log() + functional.logsigmoid(-decoded.gate)
        present = targets != PADDING
        uniform = (mean_logits - log_sums).view_as(targets)
        return torch.logaddexp(generated, copied) * present, uniform * present

    def _embed(self, pieces: Tensor) -> Tensor:
        return functional.embedding(pieces.clamp_min(0), self.table) * self.shape.width**0.5
