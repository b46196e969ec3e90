"""Cardinals, fractions and ordinals."""

from unicodedata import numeric

from ..chart import Grammar
from ..values import Idiom, Number, Ordinal, Quantity, Scaled, scaled, tidy
from .common import CLOSERS, INT, NUM, numbered

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty|fourty fifty sixty seventy eighty ninety"
_FIRSTS = "first second third fourth fifth sixth seventh eighth ninth|nineth"
_LATER = (
    "tenth eleventh twelfth|twelveth thirteenth fourteenth fifteenth sixteenth seventeenth "
    "eighteenth nineteenth"
)
_TENTHS = "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
_SCALES = {"hundred": 100, "thousand": 10**3, "lakh|lakhs|lac|lacs": 10**5, "crore|crores": 10**7}
_SCALES |= {"million|millions|mn|mln|mio": 10**6, "billion|billions|bn|bln": 10**9}
_SCALES |= {"trillion|trillions|tn|trn|tln": 10**12}
_SCALE_ORDINALS = {"hundredth": 100, "thousandth": 1000, "millionth": 10**6}
_SYMBOLS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_MAX_NUMBER = 10**15
_HAN_DIGITS = "一|壹 二|两|贰 三|叁 四|肆 五|伍 六|陆 七|柒 八|捌 九|玖"
_HAN_SCALES = {"十|拾": 10, "百|佰": 100, "千|仟": 1000, "万": 10**4, "亿|万万": 10**8}
HAN_NUMERALS = "零|〇|一|二|两|三|四|五|六|七|八|九|十|百|千|万|亿|几|数"
#: Measure words. Before one, a single Chinese numeral is a count and not part of a word.
CLASSIFIERS = "|".join(
    "个位名人张只本件条间份杯瓶台辆次趟遍场家套双对封篇首部支枝把颗棵粒头匹"
    "座栋层楼页行字句碗盘包盒箱袋桶罐片块枚架艘节门项种类款笔晚夜宿站倍星票桌户组队批"
)


def add_rules(g: Grammar) -> None:
    _english(g)
    _chinese(g)
    g.rule("FIGURE", f"−|minus|negative|负|零下 {NUM}", lambda n: -n if n > 0 else None)
    g.rule("NUMBER", "DIGITS|FIGURE|FRACTION", Quantity)
    # 4K is a screen, 401k a pension, 24K gold, 3M a company and 100M宽带 a connection.
    for letter, scale, names, nouns in (
        ("k", 10**3, (2, 4, 8, 401), "gold|金|黄"),
        ("M", 10**6, (3,), "dash|race|sprint|宽|带|光|流|内|的"),
    ):
        g.words(f"SCALE_{letter.upper()}", {letter: scale}, anchor=False)
        g.rule(
            "ABRIDGED",
            f"DIGITS|FIGURE SCALE_{letter.upper()}",
            lambda n, scale, names=names: None if n in names else scaled(n, scale),
            not_before=nouns,
        )
    people = "people|users|customers|subscribers|followers|views|viewers|downloads|copies|shares"
    g.rule("ABRIDGED", "DIGITS|FIGURE m", lambda n: scaled(n, 10**6), before=people)
    g.rule("NUMBER", "ABRIDGED", Quantity)
    g.rule("SLOT", "SPELLED|HAN", Quantity)
    g.rule("SLOT", "ORD", Ordinal)


def _english(g: Grammar) -> None:
    g.words("ONES", numbered(_ONES, 1))
    g.words("TENS", numbered(_TENS, 20, 10))
    g.words("SPELLED", numbered(f"zero {_ONES} {_TEENS}") | numbered(_TENS, 20, 10))
    g.words("SCALE", _SCALES)
    g.rule("SPELLED", "TENS ONES", int.__add__)
    g.rule("SPELLED", "SPELLED|DIGITS -? SCALE", _scaled)
    g.rule("FIGURE", "FIGURE|FRACTION -? SCALE", _scaled)
    g.rule("SPELLED", "SPELLED|DIGITS SCALE and? SPELLED", _scaled)
    g.rule("SPELLED", "DIGITS SCALE and DIGITS", _scaled, before=CLOSERS)
    g.rule("SPELLED", "a SCALE", lambda scale: scaled(1, scale))
    g.rule("SPELLED", "a SCALE and? SPELLED", lambda scale, rest: _scaled(1, scale, rest))
    g.words("DOZEN", {"dozen|dozens": 12}, anchor=False)
    g.anchors.add("dozen")
    g.rule("FIGURE", "SPELLED|DIGITS|FIGURE|a DOZEN", lambda n, _: tidy(12 * (n or 1)))
    g.words(
        "PLACES", {word: str(n) for word, n in numbered(f"zero|oh|nought|naught {_ONES}").items()}
    )
    g.rule("DECIMALS", "point PLACES")
    g.rule("DECIMALS", "DECIMALS PLACES", str.__add__)
    g.rule("FIGURE", "SPELLED DECIMALS", _decimal)

    g.rule("FIGURE", "nought|naught DECIMALS", lambda places: _decimal(0, places))
    g.rule("FIGURE", "DECIMALS", lambda places: _decimal(0, places), after="$|is|by|of|about")
    g.rule("FIGURE", "SPELLED|nought point SPELLED", _decimal_of_two_places)
    g.rule("FIGURE", "DIGITS point UNPADDED", _decimal)
    # A fraction, or a blood pressure.
    g.rule("IDIOM", "DIGITS|SPELLED over DIGITS|SPELLED", lambda *_: Idiom(), before=CLOSERS)
    _english_fractions(g)

    g.words("FIRSTS", numbered(_FIRSTS, 1))
    g.words("ORD", numbered(f"{_FIRSTS} {_LATER}", 1) | numbered(_TENTHS, 20, 10))
    g.words("ORD", _SCALE_ORDINALS)
    g.rule("ORD", "SPELLED ORD", lambda n, scale: _scaled_ordinal(n, scale) if n > 1 else None)
    g.rule("ORD", "SPELLED ORD", _scaled_ordinal, after="the|my|your|his|her|its|our|their")
    g.rule("ORD", "TENS FIRSTS", int.__add__)
    g.rule("ORD", "SPELLED|a SCALE and? ORD", lambda n, scale, rest: _scaled(n or 1, scale, rest))
    g.rule("ORD", "DIGITS st|nd|rd|th")
    g.rule("ORDINAL", "DIGITS st|nd|rd|th", Ordinal)
    # "First, …", "at first", "wait a second" and "I second that" count nothing.
    g.rule("ORDINAL", "ORD", lambda n: Ordinal(n) if n > 2 else None, not_after="a")
    g.rule("ORDINAL", "ORD", Ordinal, after="the|my|your|his|her|its|our|their|s|came|finished")
    g.rule("NUMBER", "SPELLED", lambda n: Quantity(n) if n != 1 else None)
    pronoun_after = "no|any|some|every|each|the|this|that|which|another|other|only|next|last|a"
    pronoun_before = "of|another|who|that|which|can|could|may|might|must|should|would|has|is|day|'"
    g.rule(
        "NUMBER", "ONE", Quantity, not_after=pronoun_after, not_before=f"{pronoun_before}|{CLOSERS}"
    )
    g.rule("NUMBER", "ONE", Quantity, after="$|for|just|number|to|is|buy|need|want", before=CLOSERS)
    g.words("ONE", {"one": 1})
    g.words(
        "IDIOM",
        {"one_day|may_one_day|at_one_point|at_one_time|one_by_one|one_moment|24/7": Idiom()},
    )


def _english_fractions(g: Grammar) -> None:
    ordinals = numbered(f"{_FIRSTS} {_LATER}", 1) | numbered(_TENTHS, 20, 10) | _SCALE_ORDINALS
    shares = {name.split("|")[0]: n for name, n in ordinals.items() if n > 2} | {"quarter": 4}
    g.words("SHARE", shares | {"half": 2})
    g.words("SHARES", {f"{name}s": n for name, n in shares.items()} | {"halves": 2})
    # "Two fifth graders" and "two quarters" are counts.
    g.rule("FRACTION", "SPELLED -? SHARES", _fraction, not_after="twenty|thirty|next|last|past")
    g.rule("FRACTION", "ONES -? SHARE", lambda n, d: _fraction(n, d) if n == 1 or d < 5 else None)
    g.words("FRACTION", {symbol: numeric(symbol) for symbol in _SYMBOLS})
    g.rule("PART_OF", "FRACTION", lambda part: part if part < 1 else None)
    g.rule("PART_OF", "a|an SHARE", lambda d: 1 / d)
    g.words("PART_OF", {"half": 0.5, "quarter": 0.25})
    g.rule("FIGURE", "DIGITS|SPELLED and|-? FRACTION", _mixed_number)
    g.rule("FIGURE", "DIGITS|SPELLED and PART_OF", _mixed_number)
    g.rule("FIGURE", "PART_OF of|-? a? SCALE|DOZEN", lambda part, scale: tidy(part * scale))
    g.rule("FIGURE", "DIGITS|SPELLED|a SCALE|DOZEN and PART_OF", _and_a_part)


def _chinese(g: Grammar) -> None:
    digits = numbered(_HAN_DIGITS, 1)
    g.words("HAN", digits | {"零|〇": 0, "十|拾": 10, "廿": 20, "卅": 30})
    g.words("HAN_DIGIT", digits | {"零|〇|○": 0})
    g.words("HAN_SCALE", _HAN_SCALES, anchor=False)
    g.words("HAN_TENS", {"十|拾": 10, "廿": 20, "卅": 30})
    g.rule("HAN", "HAN_TENS HAN_DIGIT", lambda tens, n: tens + n if n else None)
    g.rule("HAN", "HAN|DIGITS 多|余|来? HAN_SCALE", _han_scaled)
    g.rule("FIGURE", "FIGURE 多|余|来? HAN_SCALE", _han_scaled)
    g.rule("HAN", "HAN|DIGITS HAN_SCALE 零|〇 HAN|DIGITS", _han_scaled)
    g.rule("HAN", "HAN|DIGITS HAN_SCALE HAN|DIGITS", _han_joined)
    g.rule("HAN", "HAN|DIGITS HAN_SCALE HAN|DIGITS", _han_short, not_before="十|百|千")
    g.rule("HAN_PLACES", "HAN_DIGIT", str)
    g.rule("HAN_PLACES", "HAN_DIGIT HAN_PLACES", lambda n, rest: f"{n}{rest}"[:12])
    g.rule("FIGURE", "HAN 点 HAN_PLACES", _decimal, not_before="十|分|刻|起|直|定")
    g.rule("FRACTION", f"{INT} 分之 {INT}", lambda d, n: n / d if d else None)
    g.rule("FRACTION", f"千分之 {NUM}", lambda n: n / 1000, not_after=HAN_NUMERALS)
    g.rule("FRACTION", f"万分之 {NUM}", lambda n: n / 10_000, not_after=HAN_NUMERALS)
    g.rule("FIGURE", f"{INT} 又 FRACTION", lambda n, part: n + part)
    g.rule("ORD", f"第 {INT}")
    g.rule("ORDINAL", f"第 {INT}", Ordinal)

    pointing = f"{HAN_NUMERALS}|这|那|哪|每|唯|统|同|另|某|万"
    g.rule("NUMBER", "HAN", Quantity, before=CLASSIFIERS, not_after=pointing)
    g.rule("NUMBER", "HAN", lambda n: Quantity(n) if n > 10 else None, not_after=HAN_NUMERALS)
    g.rule("NUMBER", "HAN", Quantity, after="$", before="$|。|.|!")
    g.words("NUMBER", {"俩": Quantity(2), "仨": Quantity(3)})
    idioms = (
        "一下|一块儿|一家人|一行人|一个个|一对一|一本正经|一句话|一部分|十字|三星|两人三足|一头雾水"
        "|一夜之间|一站式|一次性|一条龙|第一时间|三十而立|十万火急|八九不离十|三七二十一|五花八门|半斤八两|一成不变|7-eleven"
    )
    g.words("IDIOM", {idioms: Idiom()})


def _scaled(count: Number, scale: int, rest: Number = 0) -> Number | None:
    """Read "two hundred and five". A count is smaller than its scale, and so is the rest."""
    fits = 0 < count < (scale if scale < 10**7 else 10**6) and 0 <= rest < scale
    return _product(count, scale, rest) if fits and count * scale < _MAX_NUMBER else None


def _product(count: Number, scale: int, rest: Number) -> Number:
    return tidy(count * scale + rest) if rest else scaled(count, scale)


def _scaled_ordinal(count: int, scale: int) -> Number | None:
    """Read "the two hundredth"."""
    return _scaled(count, scale) if scale in _SCALE_ORDINALS.values() else None


def _fraction(numerator: int, denominator: int) -> float | None:
    is_proper = 0 < numerator < denominator and (numerator, denominator) != (2, 4)
    return numerator / denominator if is_proper else None


def _mixed_number(whole: int, part: float) -> float | None:
    """Read "two and a half". After "million", the half is of a million."""
    return whole + part if part < 1 and not (isinstance(whole, Scaled) and whole >= 1000) else None


def _and_a_part(count: int | None, scale: int, part: float) -> Number | None:
    """Read "a million and a half"."""
    return tidy(((count or 1) + part) * scale) if scale != 100 else None


def _han_scaled(count: Number, scale: int, rest: Number = 0) -> Number | None:
    limit = 10 if scale < 10**4 else scale
    return _product(count, scale, rest) if 0 < count < limit and 0 <= rest < scale else None


def _han_joined(count: Number, scale: int, rest: Number) -> Number | None:
    """Read 二十五 and 三万五千."""
    return _han_scaled(count, scale, rest) if rest >= (1 if scale == 10 else 10) else None


def _han_short(count: Number, scale: int, digit: Number) -> Number | None:
    """Read 一百五 as 150 and 两万三 as 23,000."""
    return _han_scaled(count, scale, digit * scale // 10) if 0 < digit < 10 < scale else None


def _decimal(whole: int, places: str | int) -> float:
    return float(f"{whole}.{places}")


def _decimal_of_two_places(whole: int | None, places: int) -> float | None:
    """Read "two point seventy-five"."""
    return _decimal(whole or 0, places) if 9 < places < 100 else None
