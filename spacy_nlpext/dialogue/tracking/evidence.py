"""What a turn says for each value of a categorical slot, as features for `BeliefTracker`."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...core.arrays import Array
from ...text.terms import fold
from ...text.word_patterns import ALPHANUMERIC, word_pattern
from ..domain import DONT_CARE
from ..phrases import INDIFFERENCE, QUESTION

#: The candidate that leaves a slot as it is.
KEEP = ""
#: The value of a feature that ties one word to one value: below 1, it is trusted less.
_LEXICAL = 0.7
#: A slot with up to this many values weighs them all, and learns each one's own words.
FEW_VALUES = 12
_WORD = word_pattern(letters=ALPHANUMERIC, symbols="[?？,，.。]")
_MIN_SIMILAR = 0.4
_MAX_SIMILAR = 3


def words_of(text: str) -> list[str]:
    """Split a text into folded words, Chinese characters and a few marks."""
    return _WORD.findall(fold(text).replace("'", "").replace("’", ""))


class Mention(NamedTuple):
    """Words that spell a value, exactly (likeness 1) or nearly."""

    slot: str
    value: str
    start: int
    end: int
    likeness: float


class Spellings:
    """Finds the values of slots in a text."""

    def __init__(self, values: dict[str, list[str]]) -> None:
        self._by_start: dict[str, list[tuple[str, str, str, int]]] = {}
        for slot, own in values.items():
            for value in own:
                if words := words_of(value):
                    entry = slot, value, "".join(words), len(words)
                    self._by_start.setdefault(words[0][0], []).append(entry)

    def find(self, words: Sequence[str]) -> list[Mention]:
        """Return the mentions that do not lie inside a longer, about as likely one."""
        found = []
        for start, word in enumerate(words):
            for slot, value, spelling, length in self._by_start.get(word[0], ()):
                ends = range(start + max(length - 1, 1), min(start + length + 1, len(words)) + 1)
                likenesses = [(_likeness("".join(words[start:e]), spelling), -e) for e in ends]
                likeness, end = max(likenesses, default=(0.0, 0))
                if likeness:
                    found.append(Mention(slot, value, start, -end, likeness))
        return [m for m in found if not any(_hides(other, m) for other in found)]


def _hides(outer: Mention, inner: Mention) -> bool:
    if outer.start > inner.start or outer.end < inner.end:
        return False
    is_longer = outer.end - outer.start > inner.end - inner.start
    return outer.likeness >= 0.93 if is_longer else outer.likeness > inner.likeness


@lru_cache(1 << 14)
def _likeness(text: str, spelling: str) -> float:
    if text == spelling:
        return 1.0
    if len(spelling) > 3 and text.startswith(spelling) and len(text) - len(spelling) < 6:
        return 0.9
    if min(len(text), len(spelling)) < 4 or abs(len(text) - len(spelling)) > 3:
        return 0.0
    ratio = SequenceMatcher(None, text, spelling).ratio()
    return min(ratio, 0.95) if ratio >= 0.8 else 0.0


class Exchange:
    """The assistant's last words and the user's answer, read once for all slots."""

    def __init__(self, reply: str, text: str, requested: str | None, spellings: Spellings) -> None:
        self.requested = requested
        self.words, prompt = words_of(text), words_of(reply)
        self.mentions, self.offers = spellings.find(self.words), spellings.find(prompt)
        self.offers = [offer for offer in self.offers if offer.likeness >= 0.9]
        self.is_question = bool(QUESTION.search(text))
        self.spelled = [*_grams(self.words), *(f"{w[:5]}-" for w in self.words if len(w) > 4)]
        self.masked = _masked(self.words, self.mentions)
        self.prompt = _masked(prompt, self.offers)
        ends = [i for i, word in enumerate(prompt[:-1]) if word in "?？.。"]
        self.last_sentence = max(ends, default=-1) + 1
        joined = " ".join(self.words)
        self.cues = [
            (joined.count(" ", 0, cue.start()), joined.count(" ", 0, cue.end()) + 1)
            for cue in INDIFFERENCE.finditer(joined)
        ]
        self.asks = any(word in "?？" for word in prompt[-1:])

    def candidates(
        self, slot: str, values: Sequence[str], held: str | None, similarities: Array
    ) -> dict[str, dict[str, float]]:
        """Return the features of `KEEP`, of `DONT_CARE` and of each value worth weighing.

        `similarities` holds each value's highest cosine with a word of the text.
        """
        own = [m for m in self.mentions if m.slot == slot]
        offered = [m for m in self.offers if m.slot == slot]
        nearest = similarities.argsort()[::-1][:_MAX_SIMILAR].tolist()
        listed = (
            values
            if len(values) <= FEW_VALUES
            else [
                *(m.value for m in (*own, *offered)),
                *(values[i] for i in nearest if similarities[i] > _MIN_SIMILAR),
            ]
        )
        situation = [
            f"held {held if held in (None, DONT_CARE) else 'one'}",
            f"requested {self.requested == slot} {self.requested is None}",
            f"mentioned {max((m.likeness == 1 for m in own), default=None)}",
        ]
        grams = _grams(self.masked)
        found = {
            KEEP: {f"keep mentioned {m.likeness == 1}": 1.0 for m in own if m.value == held},
            DONT_CARE: dict.fromkeys(self._indifference(slot, situation, grams), 1.0),
        }
        for value in dict.fromkeys(listed):
            names = [f"value {name}" for name in situation]
            names += self._mentioned(value, own)
            names += self._offered(value, offered, own, held)
            features = dict.fromkeys([*names, *(f"{slot}: {name}" for name in names)], 1.0)
            features[f"{slot}={value}"] = 1.0 if len(values) <= FEW_VALUES else 0.3
            if len(values) <= FEW_VALUES:
                features.update((f"{slot}={value} {gram}", _LEXICAL) for gram in self.spelled)
            else:
                features.update((f"{slot}={value} {word}", _LEXICAL) for word in self.words)
            if not any(m.value == value for m in own):
                index = values.index(value)
                similarity = 4 * max(float(similarities[index]) - 0.2, 0)
                features["similar"] = features[f"{slot}: similar {index == nearest[0]}"] = (
                    similarity
                )
                if index == nearest[0]:
                    features.update((f"{slot}: near {gram}", similarity / 5) for gram in grams)
            found[value] = features
        if held and found.pop(held, None):  # to say the held value again is to keep it
            found[KEEP]["keep"] = 1.0
        return found

    def _indifference(self, slot: str, situation: list[str], grams: list[str]) -> Iterator[str]:
        yield from (f"any {name}" for name in (*situation, *grams))
        yield from (f"any {slot} {name}" for name in (*situation, *grams))
        yield from (f"any {situation[1]} {word}" for word in self.masked)
        name = set(words_of(slot))
        question = self.prompt[self.last_sentence :]
        is_asked = self.requested == slot or not name.isdisjoint(question)
        cued = f"any cued {bool(self.cues)}"
        yield from (f"{cued} {fact}" for fact in situation)
        yield f"{cued} asked {is_asked} {situation[0]} {situation[2]}"
        yield f"{cued} asks {self.asks} {situation[0]}"
        yield f"{cued} offered {min(len({m.value for m in self.offers if m.slot == slot}), 2)}"
        if self.cues:
            yield from (f"any {slot} after {word}" for word in question)
        for start, end in self.cues:
            cue, near = " ".join(self.words[start:end]), self.masked[max(start - 3, 0) : end + 4]
            yield from (f"any {slot} cue {cue}", f"any cue {cue} asked {is_asked}")
            yield f"any cue near name {not name.isdisjoint(near)}"
            yield from (f"any {slot} near {word}" for word in near)
            yield from (f"any {slot} next {word}" for word in self.masked[end : end + 2])

    def _mentioned(self, value: str, own: list[Mention]) -> Iterator[str]:
        mentions = [mention for mention in own if mention.value == value]
        if not mentions:
            yield f"unsaid, {'another' if own else 'none'} said"
            return
        best = max(mentions, key=lambda mention: (mention.likeness, mention.start))
        yield from ("said", f"said {best.likeness:.1f}")
        if len(mentions) < len(own):
            yield f"said among others, last {mentions[-1] == own[-1]}"
        padded = ["^"] * 4 + self.masked + ["$"] * 3
        before, after = padded[best.start : best.start + 4], padded[best.end + 4 : best.end + 7]
        yield from (f"left {' '.join(before[-n:])}" for n in (1, 2, 3))
        yield from (f"right {' '.join(after[:n])}" for n in (1, 2))
        yield from (f"before {word}" for word in before)
        yield from (f"after {word}" for word in after)
        yield f"said in a question {self.is_question} {bool(self.prompt)}"
        yield f"spelled {' '.join(self.words[best.start : best.end])}"

    def _offered(
        self, value: str, offered: list[Mention], own: list[Mention], held: str | None
    ) -> Iterator[str]:
        offers = [offer for offer in offered if offer.value == value]
        if not offers:
            return
        is_alone, last = len({offer.value for offer in offered} - {held}) == 1, offers[-1]
        if any(mention.value == value for mention in own):
            yield f"offered and said {is_alone}"
            return
        yield f"offered {is_alone} {last.start >= self.last_sentence} {self.asks} {held is None}"
        yield from (f"offered after {w}" for w in self.prompt[max(last.start - 4, 0) : last.start])
        yield from (f"offered, then {word}" for word in self.masked[:6])


def _masked(words: list[str], mentions: list[Mention]) -> list[str]:
    """Put slots' names in place of their values, so that what is learned holds for all values."""
    masked = list(words)
    for slot, _, start, end, likeness in mentions:
        if likeness >= 0.9:
            masked[start:end] = [f"<{slot}>"] * (end - start)
    return masked


def _grams(words: list[str]) -> list[str]:
    return [*words, *(f"{a} {b}" for a, b in pairwise(["^", *words, "$"]))]
