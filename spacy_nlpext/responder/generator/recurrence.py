"""Recurrent layers: the GRU (Cho et al. 2014, gated as in cuDNN) and the LSTM.

Torch's own GRU differentiates every step of every gate on a CPU. Here the backward pass is
written out, so that a step costs one matrix product, and the weights' gradient one in all.

Shapes: T steps, D directions, B sequences, H units.
"""

from typing import Any

import torch
from torch import Tensor, nn

# Saturates a gate, which holds the state at zero while a reversed sequence crosses its padding.
_SHUT = 1e4


def _gru_step(inputs: Tensor, hidden: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the next state, the reset and update gates, and the candidate state."""
    size = state.shape[-1]
    gates = (inputs[..., : 2 * size] + hidden[..., : 2 * size]).sigmoid_()
    candidate = torch.addcmul(inputs[..., 2 * size :], gates[..., :size], hidden[..., 2 * size :])
    # tanh(x / 2): torch's sigmoid is several times faster than its tanh.
    candidate = candidate.float().sigmoid_().mul_(2).sub_(1).to(state.dtype)
    return torch.lerp(candidate, state, gates[..., size:]), gates, candidate


class _GruSequence(torch.autograd.Function):
    """(T, D, B, 3H) projected inputs, (D, H, 3H) weights, (D, B, H) state → (T, D, B, H)."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, state: Tensor) -> Tensor:
        size = state.shape[-1]
        states, steps = [state], []
        for step_inputs in inputs:
            hidden = torch.bmm(state, weights)
            state, gates, candidate = _gru_step(step_inputs, hidden, state)
            states.append(state)
            if any(ctx.needs_input_grad):
                steps.append((gates, candidate, hidden[..., 2 * size :]))
        stacked = torch.stack(states)
        if steps:
            ctx.save_for_backward(weights, stacked, *map(torch.stack, zip(*steps, strict=True)))
        return stacked[1:]

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weights, states, gates, candidates, hidden = ctx.saved_tensors
        previous = states[:-1]
        reset, update = gates.chunk(2, -1)
        # Each gate's gradient is the state's, times a factor that the forward pass has fixed.
        taken = 1 - update
        to_candidate = torch.addcmul(taken, taken * candidates, candidates, value=-1).mul_(0.5)
        to_hidden = to_candidate * reset
        factors = torch.stack(
            [
                (1 - reset).mul_(to_hidden).mul_(hidden),
                (previous - candidates).mul_(update).mul_(taken),
                to_hidden,
            ],
            dim=-2,
        )
        d_totals = torch.empty_like(previous)
        carried = torch.zeros_like(states[0])
        transposed = weights.mT.contiguous()
        for step in reversed(range(len(previous))):
            d_state = torch.add(d_states[step], carried, out=d_totals[step])
            d_hidden = factors[step].mul_(d_state.unsqueeze(-2)).flatten(-2)
            carried = torch.bmm(d_hidden, transposed).addcmul_(d_state, update[step])
        d_gates = factors.flatten(-2)
        d_weights = torch.stack(
            [
                previous[:, direction].flatten(0, 1).T @ d_gates[:, direction].flatten(0, 1)
                for direction in range(len(weights))
            ]
        )
        factors[..., 2, :] = d_totals.mul_(to_candidate)
        return d_gates, d_weights, carried


def _lstm_sequence(inputs: Tensor, weights: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """Return each step's output and the last state, which is the output beside the memory."""
    output, memory = state.chunk(2, -1)
    outputs = []
    for step_inputs in inputs:
        forget, admit, emit, candidate = (step_inputs + torch.bmm(output, weights)).chunk(4, -1)
        memory = forget.sigmoid() * memory + (-admit).sigmoid() * candidate.tanh()
        output = emit.sigmoid() * memory.tanh()
        outputs.append(output)
    return torch.stack(outputs), torch.cat([output, memory], -1)


class Recurrent(nn.Module):
    """A GRU or LSTM layer from `width` to `width`. Two directions take half the units each."""

    def __init__(self, cell: str, width: int, directions: int) -> None:
        super().__init__()
        self.is_gru = cell == "gru"
        self.size = width // directions
        self.state_size = self.size * (1 if self.is_gru else 2)
        gate_size = self.size * (3 if self.is_gru else 4)
        self.inputs = nn.Linear(width, directions * gate_size)
        self.weights = nn.Parameter(torch.empty(directions, self.size, gate_size))

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Read (T, B, width) from a (B, state_size) state; return the outputs and last state."""
        outputs, state = self._run(self.inputs(inputs).unsqueeze(1), state.unsqueeze(0))
        return outputs.squeeze(1), state.squeeze(0)

    def both_ways(self, inputs: Tensor, padding: Tensor) -> Tensor:
        """Read (T, B, width) in both directions. `padding` (T, B) is true past each end."""
        ahead, behind = self.inputs(inputs).chunk(2, -1)
        second_gate = inputs.new_zeros(behind.shape[-1])
        second_gate[self.size : 2 * self.size] = _SHUT
        behind = torch.addcmul(behind, padding.unsqueeze(-1).to(inputs.dtype), second_gate)
        state = inputs.new_zeros(2, inputs.shape[1], self.state_size)
        outputs, _ = self._run(torch.stack([ahead, behind.flip(0)], 1), state)
        ahead, behind = outputs.unbind(1)
        return torch.cat([ahead, behind.flip(0)], -1)

    def _run(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        if not self.is_gru:
            return _lstm_sequence(inputs, self.weights, state)
        if len(inputs) == 1 and not torch.is_grad_enabled():  # a step of a search
            state = _gru_step(inputs[0], torch.bmm(state, self.weights), state)[0]
            return state.unsqueeze(0), state
        outputs = _GruSequence.apply(inputs, self.weights, state)
        return outputs, outputs[-1]
