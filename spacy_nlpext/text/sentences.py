"""Sentence splitting for English and Chinese, by rules, in one pass.

Each candidate mark is judged from a few words on either side, so the time is linear. A blank
line always ends a sentence. A single line break does so only at a heading or a list item, which
keeps hard-wrapped text whole.
"""

import re

from . import sentence_words as words
from .chinese import HAN

_EMOJI = "\u2600-\u27bf\ufe0f\u200d\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff"
# These need no space after them: those of Chinese, then of Indic scripts, Arabic, Urdu,
# Armenian, Ethiopic, Burmese and Khmer, and the doubled marks.
_STOPS = "。！？｡।॥؟۔։።፧။។‼⁇⁈⁉"
_CANDIDATE = re.compile(rf"[.!?…{_STOPS}\n\r\u2029)•⁃]")
_ENDING = re.compile(
    rf"""(?P<marks> [.!?…{_STOPS}]+ (?:\ [.!?]+(?![\w/]))* )
        (?P<closers> (?: ["'”’»)\]」』）】》*_] | \ ?\[\d{{1,3}}\] | \ [”»)"](?!\S) )* )
        (?P<faces> (?:\ ?(?: [:;=]-?[()DP]+(?!\w) | [{_EMOJI}] ))*+ )
        (?P<space> \s* )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"""["'“‘«(\[*_¿¡]{0,4}([^\W_]{0,24})(.?)""", re.DOTALL)
_SPACE = re.compile(r"\s*")
_PARAGRAPH = re.compile(r"\u2029|(?:\r\n?+|\n)[^\S\r\n]*+[\r\n]")
_LINE = re.compile(r"[^\r\n]{0,200}")
_ITEM = re.compile(
    r"[-*+•⁃‣◦▪●·]\s|#{1,6}\s|\(?(?:\d{1,2}|[a-z])(?:\.\)?|\))\s|[•⁃]"
    rf"|(?:\d{{1,2}}|[一二三四五六七八九十]{{1,3}})[、．]|\d{{1,2}}\.[{HAN}]|（\w{{1,2}}）"
)
_MARKER = re.compile(r"(?<![^\s:：。；])(?:[•⁃*] ?)?(\d{1,2}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})\Z")
_MARKER_END = re.compile(rf"(\.\)|\.|\))(?:\s+|(?=[{HAN}]))")
_DOTTED = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]")
_IS_HAN = re.compile(f"[{HAN}]")
_WORD_BEFORE = re.compile(r"[\w.°]*")
# After a closing quotation mark: who spoke, or the rest of the phrase.
_CHINESE_GOES_ON = re.compile(
    r"[，、；：,;]|的|等[。，等]|之[类類]|[^\s，。！？“”「」]{1,10}[说說道问問喊答叫][。，]"
)
_CHINESE_BRACKETS = ("《》", "（）", "〈〉", "【】")
_REACH = 32
# Most sentences end in a plain word, a mark, a space and a capital, and need no closer look.
_BEFORE_A_CAPITAL = re.compile(r"(?<=[A-Za-z]{2})(?<![ivxIVX]{2})[.?] [A-Z]")
_NOT_PLAIN = words.LEADING | words.LEADING_IF_CAPITAL | words.OTHER | {"mon", "wed", "sat", "sun"}


def sentence_starts(text: str) -> list[int]:
    """Return the offset at which each sentence starts. The first is always 0."""
    if not _CANDIDATE.search(text, 0, len(text) - 1):
        return [0]
    return _Splitter(text).run()


def split_sentences(text: str) -> list[str]:
    """Return the sentences of a text, without the white space around them."""
    starts = sentence_starts(text)
    pieces = (text[a:b].strip() for a, b in zip(starts, [*starts[1:], len(text)], strict=True))
    return [piece for piece in pieces if piece]


class _Splitter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0]
        #: The first character of the sentence under way, and of the line.
        self.opening = self.line = self._after_space(0)
        #: The marker that would continue the list under way, such as ("3", ")").
        self.expected: tuple[str, str] | None = None

    def run(self) -> list[int]:
        text, position = self.text, self.opening
        while found := _CANDIDATE.search(text, position, len(text) - 1):
            at, mark = found.start(), found[0]
            if _BEFORE_A_CAPITAL.match(text, at) and self._follows_a_plain_word(at):
                self._start(position := at + 2)
            elif mark in "\n\r\u2029":
                position = self._line_break(at)
            elif mark in "•⁃":
                if text[at - 1].isspace():
                    self._start(at)
                position = at + 1
            elif mark in ".)" and (end := self._list_marker(at)):
                position = end
            elif mark == ")":
                position = at + 1
            else:
                position = self._ending(at)
        return self.starts

    def _start(self, at: int) -> None:
        if self.opening < at < len(self.text):
            self.starts.append(at)
            self.opening = at

    def _after_space(self, at: int) -> int:
        return _SPACE.match(self.text, at).end()  # type: ignore[union-attr]

    def _word_before(self, at: int) -> str:
        backwards = self.text[max(at - _REACH, 0) : at][::-1]
        return _WORD_BEFORE.match(backwards)[0][::-1].lstrip("._")  # type: ignore[index]

    def _follows_a_plain_word(self, at: int) -> bool:
        _, space, word = self.text[max(at - _REACH, 0) : at].rpartition(" ")
        return bool(space) and word.isalpha() and word.lower() not in _NOT_PLAIN

    def _in_straight_quotes(self, at: int) -> bool:
        return self.text.count('"', max(self.line, at - 8 * _REACH), at) % 2 == 1

    def _line_break(self, at: int) -> int:
        """Judge the white space from a line break on, and return where it ends."""
        text, end = self.text, self._after_space(at)
        if _PARAGRAPH.search(text, at, end):
            self.expected = None
            self._start(end)
        elif self._starts_an_item(at, end) or self._ends_a_heading(at, end):
            self._start(end)
        self.line = end
        return end

    def _starts_an_item(self, at: int, end: int) -> bool:
        item = _ITEM.match(self.text, end)
        if item is None or not item[0][0].isalnum() or not item[0].isascii():
            return item is not None
        # Wrapping can put the end of "on page 12." first on a line.
        label = item[0].rstrip().rstrip(".)")
        continues = self.expected is not None and self.expected[0] == label
        return continues or label in ("1", "a") or self.text[at - 1] in ":："

    def _ends_a_heading(self, at: int, end: int) -> bool:
        """Say whether a line is a heading or a list's last item, rather than wrapped text."""
        text = self.text
        if self.line != self.opening and text[self.line] != "#":
            return False
        if text[self.line] == "#":
            return bool(_ITEM.match(text, self.line))
        word = _NEXT_WORD.match(text, end)[1]  # type: ignore[index]
        opens = (word in words.STARTERS and word != "I") or _IS_HAN.match(word)
        if not opens or text[at - 1] in ",，、":
            return False
        is_short = 2 * (at - self.line) < len(_LINE.match(text, end)[0])  # type: ignore[index]
        return is_short or (word.isascii() and bool(_ITEM.match(text, self.line)))

    def _list_marker(self, at: int) -> int | None:
        """If the mark at `at` closes a list's marker, such as "2.", return where that ends."""
        text = self.text
        if at > 4 and text[at - 5 : at].isalpha() and text[at - 1].isascii():
            return None
        marker = _MARKER.search(text, max(at - 6, 0), at)
        closing = marker and _MARKER_END.match(text, at)
        if not marker or not closing:
            return None
        start, label, style = marker.start(), marker[1], closing[1]
        before = text[max(start - 2, 0) : start].strip()[-1:]
        is_first = label in ("1", "a", "A", "i", "I")
        if (label, style) == self.expected and not label.isupper():
            if start != self.line and self._word_before(start - 1).lower() in words.BEFORE_A_NUMBER:
                return None
            self._start(start)
        elif start == self.opening:
            if before == "?" and not is_first and start != self.line:  # "How many? 2. No more."
                return None
        elif not (is_first and style != ")" and before in (":", "：")):
            return None
        following = str(int(label) + 1) if label.isdigit() else chr(ord(label[-1]) + 1)
        self.expected = (following, style)
        return at + len(style)

    def _ending(self, at: int) -> int:
        """Judge a run of marks, and return where to look on from."""
        text = self.text
        ending = _ENDING.match(text, at)
        assert ending is not None
        marks, closers, faces, space = ending.groups()
        end = ending.end()
        if end == len(text):
            return end
        if marks.strip(".!?… ") or _IS_HAN.match(text, end) or _IS_HAN.match(text, at - 1):
            if closers == '"' and not space and not self._in_straight_quotes(at):
                end, closers = end - 1, ""
            ends = self._ends_chinese(at, end, marks, closers, space)
        elif marks == ". . . ." and text[at - 1].isalnum() and not closers:
            end, ends = at + 2, True  # a full stop, then words left out of the next sentence
        else:
            ends = self._ends_english(at, end, marks, closers, bool(space))
        if ends or (faces and space):
            self._start(end)
        return ending.start("space")

    def _ends_chinese(self, at: int, end: int, marks: str, closers: str, space: str) -> bool:
        text = self.text
        if marks.strip(".… ") == "":
            if marks != ".":
                return bool(space or closers) and not _CHINESE_GOES_ON.match(text, end)
            word = self._word_before(at)
            return bool(_IS_HAN.match(word[-1:]) or (space and not _is_abbreviation(word)))
        if text[end] in "，、；,;。" or (
            closers and not space and _CHINESE_GOES_ON.match(text, end)
        ):
            return False
        if "。" in marks:
            return True
        before = text[max(self.opening, at - 2 * _REACH) : at]
        return not any(before.rfind(pair[0]) > before.rfind(pair[1]) for pair in _CHINESE_BRACKETS)

    def _ends_english(self, at: int, end: int, marks: str, closers: str, spaced: bool) -> bool:
        text = self.text
        following, then = _NEXT_WORD.match(text, end).groups()  # type: ignore[union-attr]
        word = self._word_before(at)
        is_starter = following in words.STARTERS and not (len(following) == 1 and then == ".")
        if not spaced:  # "It ended.The next began."
            is_plain = word.isalpha() and word.islower() and not _is_abbreviation(word)
            return is_starter and then in (" ", "'", "’", ",") and is_plain
        if not following and then in ",;:.!?)]":
            return False
        is_lower = following.islower()
        if closers and (is_lower or (text[end] == "(" and "]" in closers and '"' in closers)):
            return False
        n_dots = marks.count(".") + 3 * marks.count("…")
        if n_dots > 1 and not marks.strip(".… "):
            if text[at - 1] in "[(" or (marks == ". . ." and not closers):
                return False
            return following[:1].isupper() and (following != "I" or n_dots != 3)
        if marks != ".":
            if marks == "!" and word in words.EXCLAIMED:
                return is_starter
            return not (is_lower and marks == "!" and word.istitle())  # "Oh! what a day"
        if closers and is_starter:
            return True
        return self._stop_ends(at, word, following, is_starter)

    def _stop_ends(self, at: int, word: str, following: str, is_starter: bool) -> bool:
        """Say whether a single full stop ends the sentence, rather than only a word."""
        lower = word.lower()
        if lower in words.LEADING or (word != lower and lower in words.LEADING_IF_CAPITAL):
            return is_starter and lower in words.UNITS_TOO and (word == "V" or not word.istitle())
        if word in ("Mon", "Wed", "Sat", "Sun") and following in words.AFTER_A_TIME:
            return False
        if lower in words.NUMBERING and following[:1].isdigit():
            return False
        if not _is_abbreviation(word):
            # Before a small letter, a short word with a capital or no vowel is cut short too.
            is_short = word.isalpha() and len(word) <= 4 and at - len(word) > self.opening
            is_odd = word != lower or set(lower).isdisjoint("aeiouy")
            return not (following.islower() and is_short and is_odd)
        opener = self.text[self.opening : at].split() if at - self.opening < _REACH else ()
        if 0 < len(opener) <= 3 and opener[0].lower() in words.PREPOSITIONS:
            return False  # "At 5 a.m. Mr. Smith left."
        if lower in words.CLOSING and following.istitle():
            return following not in words.AFTER_A_TIME
        return is_starter


def _is_abbreviation(word: str) -> bool:
    lower = word.lower()
    is_initial = len(word) == 1 and word.isalpha() and word.isascii()
    return (
        is_initial
        or lower in words.OTHER
        or lower in words.LEADING
        or bool(_DOTTED.fullmatch(lower))
    )
