"""Splitting text for the grammar, and the readings of a token that is written in digits."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from .currencies import SIGNS, UPPER_CASE_CODES
from .values import Interval, When, calendar_day, clock, full_year, merge, tidy

#: The tokens that keep their capitals. 5M is five million, and 5m is five metres.
CASED = UPPER_CASE_CODES | {"M"}

_CAPITALS = re.compile(r"([A-Z](?<![A-Za-z].)(?:[A-Z]{2}(?![A-Za-z])|(?<=\dM)(?![A-Za-z0-9])))")
_NARROW = {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)} | str.maketrans(
    "İ’‘–—‐‑〜￥￡", "i''----~¥£"
)
# The rules are written in Simplified Chinese. Each pair is another form of one of their characters.
_FORMS = """
    乾干 亞亚 來来 侖仑 倆俩 個个 倫伦 億亿 兒儿 內内 兩两 動动 勞劳 區区 叄叁 員员 啓启 啟启 嗎吗
    噸吨 國国 圍围 圓圆 報报 場场 塊块 奧奥 婦妇 實实 寬宽 對对 層层 屬属 崙仑 師师 帶带 幣币 幹干
    幾几 廳厅 張张 後后 從从 復复 慶庆 戀恋 戶户 攝摄 數数 於于 昇升 時时 曆历 會会 東东 條条 棟栋
    業业 樂乐 樓楼 樣样 樹树 機机 歐欧 歲岁 歷历 氣气 淩凌 滿满 為为 爲为 爾尔 現现 環环 產产 畝亩
    畢毕 當当 疊叠 發发 盃杯 盤盘 盧卢 碼码 禎祯 禮礼 種种 筆笔 箇个 節节 紀纪 約约 紐纽 級级 組组
    統统 經经 綫线 網网 緒绪 線线 績绩 續续 羅罗 聖圣 聯联 臘腊 臺台 與与 舊旧 茲兹 華华 萬万 蘭兰
    號号 裏里 裡里 親亲 觀观 話话 認认 誕诞 語语 變变 貞贞 負负 貳贰 賓宾 車车 輕轻 輛辆 農农 迴回
    這这 週周 進进 遊游 過过 達达 選选 還还 邊边 釐厘 銖铢 錢钱 鍾钟 鎊镑 鐘钟 長长 門门 開开 閏闰
    間间 陞升 陰阴 陸陆 陽阳 隊队 隨随 隻只 雙双 離离 電电 霧雾 韓韩 頁页 頃顷 項项 順顺 頭头 顆颗
    類类 飯饭 餅饼 餘余 館馆 馬马 體体 麥麦 黃黄 點点 齡龄 龍龙
"""
# Arabic, Persian, Devanagari, Bengali and Thai digits.
_DIGITS = {zero + n: str(n) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for n in range(10)}
_FOLDS = _NARROW | _DIGITS | {ord(pair[0]): pair[1] for pair in _FORMS.split()}
# 参 is also a verb. Only among financial numerals is it a three.
_FINANCIAL_THREE = re.compile("[参參](?=[拾佰仟万亿元圆角])|(?<=[拾零])[参參]")
# The letters of the scripts that put spaces between words. Any other character is a token.
_LETTERS = "A-Za-zß-öø-ɏ\u0300-\u0482\u048a-\u0556\u0561-\u0587\u05d0-\u05ea\u0620-\u065f"
_LETTERS += "\u066e-\u06d3\u0900-\u0963\u0970-\u0dff\u10a0-\u10ff\u1200-\u135f\u1e00-\u1fff"
_LETTERED_SIGNS = "|".join(
    re.escape(sign)
    for signs in SIGNS.values()
    for sign in signs.split("|")
    if len(sign) > 1 and not set(sign).isdisjoint("$£¥") and "." not in sign
)
_MONTH_STARTS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|st|nd|rd|th"
_TIMESTAMP = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)t(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,]\d+)?)?)?(z|[+-]\d\d(?::?\d\d)?)?"
)
_TOKEN = re.compile(
    rf"""(
        (?:https?://|www\.)[!-~]+
      | [{_LETTERS}]++(?![$£¥]) | {_LETTERED_SIGNS} | [{_LETTERS}]+
      | (?=\d)(?: {re.sub(r"[(](?![?])", "(?:", _TIMESTAMP.pattern)}(?!\d)
                | \d{{4}}(?=:\d\d:\d\d:\d\d) | \d\d?:\d\d:\d\d(?:\.\d+|,\d{{3}})?(?![\d:])
                | \d+(?:-\d+){{2,}} | \d{{3}}-\d{{3}}[1-9](?!\d) | 0\d{{2,3}}-\d{{7,8}}
                | (?:19|20)\d\d-\d\d?(?![\d:/月日]|\.\d|\ ?(?:{_MONTH_STARTS}))
                | (?:\d+\.\d+e[+-]?|\d+e[+-]|[1-9]e)\d\d?(?![\da-z])
                | \d{{1,3}}(?:,\d{{2,3}}){{0,5}},\d{{3}}(?:\.\d+)?(?!\d)
                | \d+(?:[.:/]\d+)* )
      | (?<![^\s($€£−])\.\d+(?![.\d])
      | \n[^\S\n]*\n
      | [^\s\u00a0\u2000-\u200b\u202f\u3000]
    )""",
    re.VERBOSE | re.ASCII,
)
_MINUS = re.compile(r"-(?<![A-Za-z0-9%)-]-)(?=\.?[0-9]|[A-Za-z]{0,3}[$€£¥₹])")
_WITHIN_A_NUMBER = re.compile(
    r"-(?<=ty-)(?=(?:one|two|three|four|five|six|seven|eight|nine|first|second|third|fourth|fifth"
    r"|sixth|seventh|eighth|ninth)\b)"
)
_POWER = re.compile(r"[23](?:(?<=[\d ]m.)|(?<=[\d ]km.))(?![a-z0-9]|\.\d)")
_SPLIT_FIGURE = re.compile(r"[0-9](?:[\s,'][0-9]|\.[0-9]{3}\.)")
# The currencies of countries that write 1.234,56 or 1 234,56.
_CONTINENTAL = r" ?(?:€|eur|kr\b|zł|kč|₽|sek\b|nok\b|dkk\b|pln\b)"
# 10 000, 1 234 567, 1'000 and 1.234.567 are one number, but with a plain space, 10 500 may be two.
_GROUPED = re.compile(
    rf"""(?<![\d.,'/+-])(?<!\d:)(?<!\d\ \d\ )[1-9]\d{{0,2}}
    (?: (?:[\u00a0\u2009\u202f']\d{{3}})+ | (?:\ \d{{3}}){{2,4}} | (?:\.\d{{3}}){{2}}
      | \ 0\d\d | \ \d{{3}}(?=(?:,\d\d?)?{_CONTINENTAL.replace(" ", "[ ]")}) )
    (?![\d:]|\.\d+\.|\.\d{{3}})""",
    re.VERBOSE,
)
# €5,50, 1.234,56 and 1,5 kg, with a comma for the decimal point.
_DECIMAL_COMMA = re.compile(
    r"(?<![\d.,])(?<!\d:)(?:((?<=€)|(?<=€ )|(?<=r\$)|(?<=r\$ )|(?=\d+\.\d{3}))|)"
    r"\d+(?:[.,]\d{3}){0,4},\d\d?(?!,?\d)"
    rf"(?(1)|(?={_CONTINENTAL}| ?(?:%|°|(?:[kmc]?[gml]|million|billion)\b)))"
)
# 49,- € and 49.-- CHF, with dashes for no cents.
_NO_CENTS = re.compile(rf"(?<=\d)([,.])(--?)(?={_CONTINENTAL}| ?chf\b)(?![^\d\s]+\d)")
_MAX_LENGTH = 40
_MAX_DIGITS = 15
_DECIMAL = re.compile(r"[\d,]*(?:\.\d+)?")
_SCIENTIFIC = re.compile(r"[\d.]+e[+-]?\d+")
_CLOCK = re.compile(r"(\d\d?)([:.])(\d\d)(?::(\d\d)(?:[.,]\d+)?)?")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.:])(\d\d?)(?:\2(\d\d?))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d\d|\d{4}))?")
_MONTH_YEAR = re.compile(r"(\d\d?)/((?:19|20)\d\d)")


def split(text: str, *, groups: Callable[[str], str] | None = None) -> list[str]:
    """Return gaps and tokens in turn, at the text's own length: lower case, narrow, Simplified.

    Every dash becomes ``-``, or ``−`` where it can be a number's sign. The hyphen of twenty-one
    becomes a space, so that it is never read as a range. Figures are rewritten as 1,234.5; a
    language that writes them otherwise passes the function for that as `groups`.
    """
    if not text.isascii():
        text = _FINANCIAL_THREE.sub("叁", text.translate(_FOLDS))
    folded = text.lower()
    if folded != text and len(parts := _CAPITALS.split(text)) > 1:
        folded = "".join(part if part in CASED else part.lower() for part in parts)
    if "-" in folded:
        folded = _NO_CENTS.sub(lambda m: ("," if groups else m[1]) + "0" * len(m[2]), folded)
        folded = _MINUS.sub("−", _WITHIN_A_NUMBER.sub(" ", folded))
    if "m2" in folded or "m3" in folded:
        folded = _POWER.sub(lambda power: "²³"[power[0] == "3"], folded)
    if groups:
        folded = groups(folded)
    elif _SPLIT_FIGURE.search(folded):
        folded = _DECIMAL_COMMA.sub(_with_a_point, _GROUPED.sub(_with_commas, folded))
    return _TOKEN.split(folded)


def _with_commas(found: re.Match[str]) -> str:
    return re.sub(r"\D", ",", found[0])


def _with_a_point(found: re.Match[str]) -> str:
    whole, _, cents = found[0].rpartition(",")
    return f"{whole.replace('.', ',')}.{cents}"


def is_numeric(token: str) -> bool:
    """Say whether a token starts with a digit, or with a point and a digit."""
    return "0" <= token < ":" or ".0" <= token < ".:"


def numeric_readings(token: str) -> Iterator[tuple[str, Any]]:
    """Yield each symbol that a token of digits can be, with its value (None: it cannot)."""
    if len(token) > _MAX_LENGTH:
        return
    if _DECIMAL.fullmatch(token) and sum(map(str.isdigit, token)) <= _MAX_DIGITS:
        if not token.isdigit():
            yield "FIGURE", (float if "." in token else int)(token.replace(",", ""))
        elif len(token) <= 2 or token[0] != "0":
            yield "DIGITS", int(token)
    if token.isdigit():
        if len(token) == 2 and token[0] == "0":
            yield "PADDED", int(token)
        elif len(token) <= 4:
            yield "UNPADDED", int(token)
        if len(token) in (3, 4):
            yield "HOURS", clock(int(token[:-2]), int(token[-2:]), exact=token[0] == "0")
        if len(token) == 4 and token[2] < "6":
            yield "HHMM", 60 * int(token[:2]) + int(token[2:])
        return
    if found := _CLOCK.fullmatch(token):
        yield from _clock(*found.groups())
    if found := _YEAR_LAST.fullmatch(token):
        yield from _short_date(*found.groups())
    elif (found := _YEAR_FIRST.fullmatch(token)) and 1000 <= int(found[1]) < 3000:
        if found[4]:
            yield "DATE", calendar_day(int(found[1]), int(found[3]), int(found[4]))
        elif found[2] in "-/":
            yield from _month_or_years(int(found[1]), int(found[3]))
    elif (found := _MONTH_YEAR.fullmatch(token)) and 1 <= int(found[1]) <= 12:
        yield "MONTHS", When(year=int(found[2]), month=int(found[1]))
    elif found := _TIMESTAMP.fullmatch(token):
        year, month, day, hours, minutes, seconds = (int(n or 0) for n in found.groups()[:6])
        date, time = calendar_day(year, month, day), clock(hours, minutes, seconds, exact=True)
        if date and time:
            yield "MOMENT", merge(date, time, When(has_seconds=True, zone=found[7]))
    elif _SCIENTIFIC.fullmatch(token) and abs(number := float(token)) < 10**_MAX_DIGITS:
        yield "FIGURE", tidy(number)


def _clock(hour: str, mark: str, minute: str, second: str | None) -> Iterator[tuple[str, Any]]:
    time = clock(int(hour), int(minute), int(second or 0), exact=hour[0] == "0" or bool(second))
    if time and mark == ":" and not second:  # also an offset from UTC, in minutes
        yield "HH_MM" if len(hour) == 2 else "H_MM", 60 * int(hour) + int(minute)
    if time and second:
        time = time._replace(has_seconds=True)
    yield "CLOCK" if mark == ":" else "HOURS", time


def _month_or_years(year: int, second: int) -> Iterator[tuple[str, Any]]:
    """Read 2024-06 and 2023/24. 2011-12 may be either, and so is neither."""
    if not 1900 <= year < 2100:
        return
    n_years = (second - year) % 100
    if 1 <= second <= 12 and n_years != 1:
        yield "MONTHS", When(year=year, month=second)
    elif not 1 <= second <= 12 and 0 < n_years < 30:
        yield "INTERVAL", Interval(When(year=year), When(year=year + n_years))


def _short_date(first: str, mark: str, second: str, year: str | None) -> Iterator[tuple[str, Any]]:
    """Read 3/4, 3/4/27 and 3.4.2027. With dots, the day comes first."""
    a, b = int(first), int(second)
    if mark == "." and (not year or len(year) + len(first) + len(second) < 6):
        return  # a decimal or a version
    is_fraction = not year and 0 < a < b <= 16 and b in (2, 3, 4, 5, 8, 10, 16) and first[0] != "0"
    if is_fraction:
        yield "FRACTION", a / b
    month, day = (b, a) if a > 12 or (mark == "." and b <= 12) else (a, b)
    if date := calendar_day(full_year(int(year)) if year else None, month, day):
        date = date._replace(swappable=(mark != "." and max(a, b) <= 12) or None)
        # Without a year it may be a score or a share, unless both sides have two digits.
        is_padded = mark == "/" and second[0] == "0"
        is_date = year or (len(first + second) == 4 and (a < b or is_padded))
        yield "DATE" if is_date else "SHORT_DATE", date
