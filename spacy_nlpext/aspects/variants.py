"""More training examples, so that an English model carries over to other kinds of review.

A corpus of restaurant reviews teaches that aspects are food, and MAMS also that a text's aspects
always differ in polarity. A clause on its own, with other things for its aspects, says otherwise.
"""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..relations.samples import Link, Mention, Sample

_CONTRAST = re.compile(r",? (?:but|although|though|however|yet),? |; ")
_SWAPPED_SHARE = 0.7
_THINGS = """
keyboard, trackpad, speakers, camera, lens, charger, cable, software, interface, app, signal,
memory, processor, graphics, remote, buttons, case, stand, fan, sound quality, build quality,
boot time, operating system, hard drive, touch pad, user manual, power supply, picture quality,
frame rate, engine, brakes, steering, seats, suspension, tires, mileage, gearbox, fuel economy,
cargo space, room, bed, shower, pool, lobby, towels, wifi, location, parking, air conditioning,
front desk, plot, acting, script, cast, ending, soundtrack, dialogue, characters, pacing,
special effects, fabric, fit, zipper, stitching, sleeves, color, size, material, sole, strap,
handle, lid, blade, motor, suction, filter, packaging, delivery, shipping, warranty, instructions,
assembly, design, performance, speed, weight, range, setup, support, customer care, return policy,
fees, interest rate, teacher, lectures, course, doctor, nurses, flight, legroom, crew, driver,
controls, gameplay, levels
"""
THINGS = [thing.strip() for thing in _THINGS.split(",")]


def variants(samples: Sequence[Sample], seed: int = 0) -> Iterator[Sample]:
    """Yield one clause of each sample that has a contrast, most of them with other aspect terms."""
    chance = random.Random(seed)
    for sample in samples:
        cuts = [
            0,
            *(i for m in _CONTRAST.finditer(sample.text) for i in m.span()),
            len(sample.text),
        ]
        start, end = chance.choice(list(pairwise(cuts))[::2])
        aspects = sorted((sample.spans[link.head], link.label) for link in sample.links)
        inside = [(span, label) for span, label in aspects if span.end > start and span.start < end]
        edges = [start, *(edge for span, _ in inside for edge in span[:2]), end]
        if len(cuts) == 2 or not inside or edges != sorted(edges):
            continue
        is_swapped = chance.random() < _SWAPPED_SHARE
        text, spans = "", []
        for span, _ in inside:
            term = chance.choice(THINGS) if is_swapped else sample.text[span.start : span.end]
            text += sample.text[start : span.start] + term
            spans.append(Mention(len(text) - len(term), len(text)))
            start = span.end
        links = [Link(i, i, label) for i, (_, label) in enumerate(inside)]
        yield Sample(text + sample.text[start:end], spans, links, sentences=[0])
