"""Telling a whole mention from a fragment of something that the grammar could not read.

The value of a fragment is wrong: the $20 of Z$20, the 10 of 10^6, the 9点 of 次日9点. So a mention
is dropped if what stands beside it would have changed its value.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from .chart import Match
from .occurrences import cycle_of
from .values import Bounds, Duration, Interval, Ordinal, Quantity, Repeat, When

_NUMERAL = "[零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]"
_SCALE = "[十百千万亿兆拾佰仟]"


def _before(*patterns: str) -> regex.Pattern[str]:
    return regex.compile(f"(?<={'|'.join(patterns)})")


def _after(*patterns: str) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns))


# These four see the text as it was written, and the rest see it folded.
# A part of a name or a code: mp3, COVID-19, may_2027.txt, Z$20.
_GLUED_START = re.compile(
    r"(?<=[A-Za-z_])[A-Za-z0-9]|(?<=[A-Za-z]-)[0-9]+(?![0-9:/]|[.-][0-9])|(?<=[A-Z])[$£¥]"
)
_GLUED_END = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z_]")
# 5G is a network, 16G a size of memory and 1H24 half a year.
_NAME = re.compile(r".*\d ?G|[12]H\d\d")
_UNKNOWN_ZONE = regex.compile(
    r" ?[(\[]?(?:(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)/\p{Lu}"
    r"|(?!Local|Every|Each|Any|The|This|That|What|Start|End)(?:\p{Lu}\p{Ll}+ ){1,3}time\b)"
)

_BEFORE_ANY_NUMBER = _before(
    r"\d['^]|\^[−+-]+",
    r"(?<![\d,.])\d+,(?=\d+(?![\d,]))",  # 12,34 may be a decimal; 1,2,3 is a list
    r"\b\d{4}-w?(?=\d)|\b(?:utc|gmt) ?\+?",
    rf"(?:[几十百千万兆]|分之|{_NUMERAL}[零点又]|数(?={_SCALE}))(?={_NUMERAL})|分之",
)
_AFTER_A_FIGURE = _after(
    r"[\^²³⁰⁴-⁹⁻]|'\d| ?[×x*] ?10[\^²³⁰⁴-⁹⁻]",
    rf"(?<=(?:[十百千万]|{_NUMERAL}点)两)",  # a tael
    r"(?<!\d,\d+),\d+(?![\d,])",
    r"[ -]?(?:\w*illion|hundred|thousand|dozen)(?:th)?s?\b",
    r"[ -](?:halves|(?:thir|four|fif|six|seven|eigh|nin|ten|\w+teen|\w+tie)(?:th|d)s)\b",
    r" ?(?:bce?|b\.c\.)(?!\w)",
    rf"(?<=\d|{_NUMERAL}) ?(?:[多余来几]? ?{_SCALE}|分之|折(?![叠扣])|零[几\d]|零{_NUMERAL}|月)",
)
_UNREAD_SIGN_BEFORE = _before(r"\p{Sc} ?\(?")
_UNREAD_SIGN_AFTER = _after(r" ?\p{Sc}(?! ?\d)")
_AFTER_A_MEASURE = _after(r"/(?!day|wk|mo|yr|ea|pc)[a-zμ]{1,3}\b|[²³]|每[秒时升]")
_AFTER_A_SIZE = _after(
    r" and (?:an? |one |two |three )?(?:half|quarter|third)s?\b(?! of| an?\b| past| to)",
    rf"(?<=[元块角毛])零?(?:\d|{_NUMERAL})[角毛厘]",
)
# 2g to 6g and 2.4g are networks where the words near them speak of one.
_GENERATION = re.compile(r"(?:[2-6]/)?(?:[2-6]|2\.4) ?g")
_TELECOM = re.compile(
    r"phone|network|lte|signal|data\b|wi-?fi|coverage|support|\bsim\b|router|modem|speed|internet"
    r"|mobile|tower|\bplan|connect|套餐|手机|网|信号|流量|基站|卡|移动|联通|电信"
)
_TELECOM_REACH = 40

# What makes a day or a time count from something other than the present.
_BEFORE_A_CYCLE = _before(
    r"\b(?:next|following|previous|same) (?:day|morning|afternoon|evening|night),? (?:at |by )?",
    r"\bfollowing |\bweekend of |\bevery (?:\w+ )?(?:\d\w\w|second|third|fourth) ",
    rf"(?:[次翌当][日天晚月年]|[那同][天年]|[第前后]{_NUMERAL}天)的?",
    rf"(?:\d|{_NUMERAL})[年月]的?|元年|闰",
)
_AFTER_A_DAY = _after(
    rf"(?<=月)(?:\d+|{_NUMERAL}+)[日号]",
    r"(?:,? \d{1,4})? ?(?:bce?|b\.c\.)(?!\w)",
    r"(?<=\d{4})-w?\d|(?<=day|easter|giving|halloween) weekend",
    r"(?<=:\d\d) ?[+−]\d{4}\b",
)
_COUNTED = _before(r"\b(?:\d+|two|three|four|five|six|few|several) ")
#: What joins two spelled numbers into one that the grammar does not know.
_NUMBER_JOINTS: tuple[list[str], ...] = ([], ["-"], ["point"])


def whole_mentions(
    matches: Sequence[Match], text: str, parts: list[str], stems: set[str]
) -> Iterator[tuple[Match, int, int]]:
    """Yield the matches that are no fragments, with their offsets.

    `parts` is what `split` gave, and `stems` is the grammar's `modifiers`.
    """
    folded, tokens = "".join(parts), parts[1::2]
    offsets = list(accumulate(map(len, parts)))
    for i, match in enumerate(matches):
        start, end = offsets[2 * match.start], offsets[2 * match.end - 1]
        if is_name(text, start, end):
            continue
        value = match.value
        if isinstance(value, Interval):
            value = value.first or value.last
        if isinstance(value, When):
            is_fragment = _is_part_of_a_time(value, text, folded, start, end) or (
                stems and cycle_of(value) == "week" and _is_modified(match, tokens, stems)
            )
        elif isinstance(value, Repeat):
            is_fragment = folded[end - 1] == "s" and _COUNTED.match(folded, start)
        else:
            is_fragment = _is_part_of_a_size(value, folded, start, end) or any(
                _are_one_number(matches[j], matches[j + 1], tokens)
                for j in range(max(i - 1, 0), min(i + 1, len(matches) - 1))
            )
        if not is_fragment:
            yield match, start, end


def is_name(text: str, start: int, end: int) -> bool:
    """Say whether a stretch of text is a name or a code, or a part of one."""
    is_glued = _GLUED_START.match(text, start) or _GLUED_END.match(text, end)
    return bool(is_glued or _NAME.fullmatch(text, start, end))


def _is_part_of_a_time(when: When, text: str, folded: str, start: int, end: int) -> bool:
    if _AFTER_A_DAY.match(folded, end) or (cycle_of(when) and _BEFORE_A_CYCLE.match(folded, start)):
        return True
    return when.clock is not None and not when.zone and bool(_UNKNOWN_ZONE.match(text, end))


def _is_modified(match: Match, tokens: list[str], stems: set[str]) -> bool:
    beside = tokens[max(match.start - 1, 0) : match.start] + tokens[match.end : match.end + 1]
    return any(token.startswith(tuple(stems)) for token in beside)


def _is_part_of_a_size(
    value: Quantity | Ordinal | Duration | Bounds, folded: str, start: int, end: int
) -> bool:
    if _BEFORE_ANY_NUMBER.match(folded, start) or _AFTER_A_SIZE.match(folded, end):
        return True
    size = (value.high or value.low) if isinstance(value, Bounds) else value
    if isinstance(size, Duration):
        return False
    unit = size.unit if isinstance(size, Quantity) else None
    if unit is None:
        if _UNREAD_SIGN_BEFORE.match(folded, start) or _UNREAD_SIGN_AFTER.match(folded, end):
            return True
    elif not (len(unit) == 3 and unit.isupper()):  # a measure
        is_network = unit == "g" and _is_network(folded, start, end)
        return is_network or bool(_AFTER_A_MEASURE.match(folded, end))
    return not isinstance(size, Ordinal) and bool(_AFTER_A_FIGURE.match(folded, end))


def _is_network(folded: str, start: int, end: int) -> bool:
    """Say whether a number and G name a network, and no weight."""
    near = max(start - _TELECOM_REACH, 0), end + _TELECOM_REACH
    return bool(_GENERATION.fullmatch(folded, start, end) and _TELECOM.search(folded, *near))


def _are_one_number(first: Match, second: Match, tokens: list[str]) -> bool:
    """Say whether two spelled numbers belong together, as in "twenty twenty"."""
    return (
        tokens[first.end : second.start] in _NUMBER_JOINTS
        and all(_is_plain(match.value) for match in (first, second))
        and (tokens[first.end - 1] + tokens[second.start]).isalpha()
    )


def _is_plain(value: object) -> bool:
    return isinstance(value, Quantity) and value.unit is None and value.number >= 0
