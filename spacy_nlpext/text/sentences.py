"""Sentence splitting for English and Chinese, by rules, in one pass.

Each candidate mark is judged from a few words on either side, so the time is linear. A blank
line always ends a sentence. A single line break does so only at a heading or a list item, which
keeps hard-wrapped text whole.
"""

import re
from collections.abc import Iterable

from . import sentence_words as words
from .chinese import HAN

_EMOJI = "\u2600-\u27bf\ufe0f\u200d\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff"
# These need no space after them: those of Chinese, then of Indic scripts, Arabic, Urdu,
# Armenian, Ethiopic, Burmese and Khmer, and the doubled marks.
_STOPS = "。！？｡।॥؟۔։።፧။។‼⁇⁈⁉"
_CANDIDATE = re.compile(
    rf"""[.!?…{_STOPS}\n\r\u2029)•⁃]
        (?! (?<=[A-Za-z0-9]\.) [a-z0-9] )  # within a number or an address
        (?<! [^\s:：。；•⁃*]{{5}}\) )  # too long for a list's marker
        (?! (?: (?<=(?<![\w.°])[MD]r\.) | (?<=(?<![\w.°])Mrs\.) ) \ [A-Z] )  # the commonest titles
        # The usual end, after a word and before a space and a capital, perhaps with quotation
        # marks. Its empty group lies where the next sentence would start.
        (?: (?<=[A-Za-z]{{2}}[.?!]) (?<![ivxIVX]{{2}}.) (?=["”’']?\ () ["“‘']?[A-Z]) )?""",
    re.VERBOSE,
)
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
# After a closing quotation mark: the rest of the phrase, or who spoke.
# 没有回答, 知道 and 小说 report no speech.
_CHINESE_GOES_ON = re.compile(
    r"[，、；：,;]|的|等[。，等]|之[类類]"
    r"|(?![^。，]{0,10}?(?:[没沒不未无無的][有再人法肯敢想愿願]?回?[说說问問答叫喊]|"
    r"[知味街报報难難通]道|[小听聽传傳][说說]|[学學疑访訪][问問])[。，])"
    r"[^\s，。！？“”「」]{1,10}[说說道问問喊答叫][。，]"
)
# After "Thm.", a number and then what goes on with the sentence.
_REFERENCE = re.compile(r"\d{1,3}(?:\.\d+)*[a-z]?(?:[,;)]\s|[.)]?\Z| ([a-z]+)\b)")
_CHINESE_BRACKETS = ("《》", "（）", "〈〉", "【】")
_QUOTED_ENDS = frozenset(mark + quote for mark in ".!?" for quote in "\"'”’")
_REACH = 32
_MAX_ABBREVIATION_LENGTH = 6
_SHORT_WEEKDAYS = ("Mon", "Wed", "Sat", "Sun")
_NOT_PLAIN = words.LEADING | words.LEADING_IF_CAPITAL | words.OTHER
_NOT_PLAIN |= {name.lower() for name in (*words.EXCLAIMED, *_SHORT_WEEKDAYS)}


class Abbreviations(frozenset[str]):
    """More abbreviations, in any case and with or without their last full stop."""

    def __new__(cls, abbreviations: Iterable[str] = ()) -> "Abbreviations":
        if isinstance(abbreviations, str):
            raise TypeError("expected a list of abbreviations, got one string: put it in a list")
        parts = (part for abbreviation in abbreviations for part in abbreviation.lower().split())
        return super().__new__(cls, filter(None, (part.strip(".") for part in parts)))


_NO_MORE = Abbreviations()


def sentence_starts(text: str, abbreviations: Iterable[str] = _NO_MORE) -> list[int]:
    """Return the offset at which each sentence starts. The first is always 0.

    A full stop after one of `abbreviations` ends a sentence only before a word such as "The". For
    many texts, pass them as `Abbreviations`.
    """
    if type(abbreviations) is not Abbreviations:
        abbreviations = Abbreviations(abbreviations)
    starts, last, position = [0], len(text) - 1, 0
    while found := _CANDIDATE.search(text, position, last):
        at = found.start()
        space = text.rfind(" ", position, at) if found.lastindex else -1
        word = text[space + 1 : at].lower() if space >= 0 else ""
        if not word.isalpha() or word in _NOT_PLAIN or word in abbreviations:
            if at + 1 == last and text[at:] in _QUOTED_ENDS:
                break
            return _Splitter(text, abbreviations, starts).run(at)
        starts.append(position := found.start(1))
    return starts


def split_sentences(text: str, abbreviations: Iterable[str] = _NO_MORE) -> list[str]:
    """Return the sentences of a text, without the white space around them."""
    starts = sentence_starts(text, abbreviations)
    pieces = (text[a:b].strip() for a, b in zip(starts, [*starts[1:], len(text)], strict=True))
    return [piece for piece in pieces if piece]


class _Splitter:
    """Goes on from the first mark that needs a closer look."""

    def __init__(self, text: str, abbreviations: Abbreviations, starts: list[int]) -> None:
        self.text, self.abbreviations, self.starts = text, abbreviations, starts
        #: The first character of the line, and of the sentence under way.
        self.line = self._after_space(0) if text[0].isspace() else 0
        self.opening = starts[-1] or self.line
        #: The marker that would continue the list under way, such as ("3", ")").
        self.expected: tuple[str, str] | None = None

    def run(self, position: int) -> list[int]:
        text, position, last = self.text, max(position, self.opening), len(self.text) - 1
        while found := _CANDIDATE.search(text, position, last):
            at, mark = found.start(), found[0]
            if found.lastindex and self._follows_a_plain_word(at):
                self._start(position := found.start(1))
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
        _, space, word = self.text[max(at - _REACH, 0) : at].lower().rpartition(" ")
        is_word = bool(space) and word.isalpha()
        return is_word and word not in _NOT_PLAIN and word not in self.abbreviations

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
            return bool(_IS_HAN.match(word[-1:]) or (space and not self._is_abbreviation(word)))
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
        if not spaced and marks.strip(".… "):  # "Hello!How are you?"
            return self._are_two_words(at, word, following, then)
        if not spaced:  # "It ended.The next began."
            is_plain = word.isalpha() and word.islower() and not self._is_abbreviation(word)
            return is_starter and then in (" ", "'", "’", ",") and is_plain
        if not following and (then in ",;:.!?)]" or (then == "&" and word.istitle())):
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
        return self._stop_ends(at, end, word, following, is_starter)

    def _are_two_words(self, at: int, word: str, following: str, then: str) -> bool:
        """Say whether "!" or "?" stands between two sentences, and not in an address or a name."""
        before = self.text[at - len(word) - 1 : at - len(word)] if at > len(word) else ""
        is_first = (
            len(word) > 1
            and word.isalpha()
            and word not in words.EXCLAIMED
            and before in " \n\t\"“('’"
        )
        is_second = following.isalpha() and following.istitle() and then in " '’,.!?"
        return is_first and is_second and (len(following) > 1 or following in words.STARTERS)

    def _stop_ends(self, at: int, end: int, word: str, following: str, is_starter: bool) -> bool:
        """Say whether a single full stop ends the sentence, rather than only a word."""
        lower = word.lower()
        if lower in words.LEADING or (word != lower and lower in words.LEADING_IF_CAPITAL):
            return is_starter and lower in words.UNITS_TOO and (word == "V" or not word.istitle())
        if word in _SHORT_WEEKDAYS and following in words.AFTER_A_TIME:
            return False
        if lower in words.NUMBERING and following[:1].isdigit():
            return False
        if not self._is_abbreviation(word):
            return not self._looks_abbreviated(at, end, word, following)
        opener = self.text[self.opening : at].split() if at - self.opening < _REACH else ()
        if lower in self.abbreviations:
            return is_starter
        if 0 < len(opener) <= 3 and opener[0].lower() in words.PREPOSITIONS:
            return False  # "At 5 a.m. Mr. Smith left."
        if len(word) == 1 and word.isupper() and following.istitle() and following[1:]:
            noun = self._word_before(at - 2) if at > 2 else ""
            if noun.lower() in words.BEFORE_A_LABEL:  # "We chose plan B. Costs were lower."
                return True
        if lower in words.CLOSING and following.istitle():
            return following not in words.AFTER_A_TIME
        return is_starter

    def _is_abbreviation(self, word: str) -> bool:
        lower = word.lower()
        is_initial = len(word) == 1 and word.isalpha() and word.isascii()
        is_listed = lower in words.OTHER or lower in words.LEADING or lower in self.abbreviations
        return is_initial or is_listed or bool(_DOTTED.fullmatch(lower))

    def _looks_abbreviated(self, at: int, end: int, word: str, following: str) -> bool:
        """Judge a word that no list has, by its shape and by whether the sentence goes on."""
        if not word.isalpha() or len(word) > _MAX_ABBREVIATION_LENGTH or not word.isascii():
            return False
        lower, is_first = word.lower(), at - len(word) <= self.opening
        has_no_vowel = set(lower).isdisjoint("aeiouy") and not word.isupper()
        if following[:1].isdigit():  # "Thm. 3 shows"
            number = _REFERENCE.match(self.text, end)
            goes_on = number and (not number[1] or number[1] in words.CONTINUATIONS)
            is_label = word.istitle() and not is_first and len(word) < _MAX_ABBREVIATION_LENGTH
            return has_no_vowel or bool(is_label and goes_on and number[1] != "of")  # type: ignore[index]
        if not following.islower():
            return False
        if following in words.LOWER_CASE_STARTERS:
            return word in _SHORT_WEEKDAYS and following == "the"
        if has_no_vowel or lower in words.BEFORE_LOWER_CASE:
            return True
        # A writer who gave this sentence a capital would give the next one a capital too.
        if is_first or not self.text[self.opening].isupper():
            return word != lower and not is_first and len(word) <= 4
        return word != lower or (
            following in words.CONTINUATIONS and following not in ("and", "as")
        )
