"""The learning rate's schedule: linear warm-up, then linear decay."""

_WARMUP_SHARE, _MAX_WARMUP_STEPS = 0.1, 300


def rate_at(step: int, steps: int, peak: float = 1.0, hold: float = 0.0) -> float:
    """Return the learning rate of a step, counted from 0.

    It rises to `peak`, stays there until the share `hold` of the steps is done, and falls to 0.
    """
    warmup = min(_WARMUP_SHARE * steps, _MAX_WARMUP_STEPS)
    decay = steps - max(warmup, hold * steps)
    return peak * max(min((step + 1) / max(warmup, 1), (steps - step) / decay, 1), 0)
