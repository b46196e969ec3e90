"""Splitting text for the grammar, and the readings of a token that is written in digits."""

import re
from collections.abc import Iterator
from typing import Any

from .values import When, calendar_day, clock, full_year, merge

_NARROW = {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)} | str.maketrans(
    "İ’‘–—‐‑〜￥￡", "i''----~¥£"
)
# The rules are written in Simplified Chinese. Each pair is another form of one of their characters.
_FORMS = """
    乾干 來来 侖仑 倆俩 個个 億亿 兒儿 內内 兩两 動动 勞劳 區区 叄叁 啓启 啟启 噸吨 國国 圍围 圓圆
    報报 場场 塊块 婦妇 實实 對对 層层 崙仑 師师 幣币 幹干 幾几 廳厅 張张 後后 從从 復复 慶庆 戶户
    攝摄 數数 於于 昇升 時时 曆历 會会 條条 棟栋 樂乐 樓楼 樣样 樹树 機机 歐欧 歲岁 歷历 氣气 淩凌
    為为 爲为 現现 環环 畝亩 當当 發发 盃杯 盤盘 盧卢 碼码 禎祯 禮礼 種种 筆笔 箇个 節节 紀纪 約约
    級级 組组 統统 經经 綫线 網网 緒绪 線线 聖圣 臘腊 臺台 與与 舊旧 華华 萬万 號号 裏里 裡里 親亲
    觀观 話话 認认 誕诞 貞贞 負负 貳贰 車车 輕轻 輛辆 農农 迴回 這这 週周 進进 遊游 過过 選选 邊边
    釐厘 錢钱 鍾钟 鎊镑 鐘钟 門门 開开 間间 陞升 陰阴 陸陆 陽阳 隊队 隨随 隻只 雙双 離离 電电 霧雾
    韓韩 頁页 頃顷 項项 順顺 頭头 顆颗 類类 飯饭 餅饼 餘余 館馆 馬马 體体 黃黄 點点 齡龄 龍龙
"""
_FOLDS = _NARROW | {ord(pair[0]): pair[1] for pair in _FORMS.split()}
_STAMP = r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_TOKEN = re.compile(
    rf"""(
        (?:https?://|www\.)[!-~]+
      | [a-zß-öø-ɏ]+
      | (?=\d)(?: {_STAMP.replace("[t ]", "t")}(?:z|[+-]\d\d:?\d\d)?
                | {_STAMP}(?:z|\+\d\d:?\d\d)
                | \d+(?:-\d+){{2,}} | \d{{3}}-\d{{3}}[1-9](?!\d) | 0\d{{2,3}}-\d{{7,8}}
                | \d{{1,3}}(?:,\d{{2,3}}){{0,5}},\d{{3}}(?:\.\d+)?(?!\d)
                | \d+(?:[.:/]\d+)* )
      | (?<![^\s($€£−])\.\d+(?![.\d])
      | \n[^\S\n]*\n
      | [^\s\u00a0\u2000-\u200b\u202f\u3000]
    )""",
    re.VERBOSE | re.ASCII,
)
_MINUS = re.compile(r"-(?<![a-z0-9%)-]-)(?=[0-9$€£¥])")
_WITHIN_A_NUMBER = re.compile(
    r"-(?<=ty-)(?=(?:one|two|three|four|five|six|seven|eight|nine|first|second|third|fourth|fifth"
    r"|sixth|seventh|eighth|ninth)\b)"
)
_SPLIT_FIGURE = re.compile(r"[0-9][\s,][0-9]")
# 10 000 is one number, but with a plain space, 10 500 may be two.
_GROUP_SPACE = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f]| (?=0|\d{3} 000))(?=\d{3}(?![\d:]))")
# €5,50 and 1.234,56 €, with a comma for the decimal point.
_EURO_SUM = re.compile(
    r"(?<![\d.,])(?:((?<=€)|(?<=€ ))|)\d+(?:[.,]\d{3}){0,4},\d\d?(?!\d)(?(1)|(?= ?(?:€|eur)))"
)
_MAX_LENGTH = 40
_MAX_DIGITS = 15
_DECIMAL = re.compile(r"[\d,]*(?:\.\d+)?")
_CLOCK = re.compile(r"(\d\d?)([:.])(\d\d)(?::(\d\d))?")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)(?:\2(\d\d?))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d\d|\d{4}))?")
_MONTH_YEAR = re.compile(r"(\d\d?)/((?:19|20)\d\d)")
_TIMESTAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)[t ](\d\d):(\d\d)(?::(\d\d)[.\d]*)?(.*)")


def split(text: str) -> list[str]:
    """Return gaps and tokens in turn, at the text's own length: lower case, narrow, Simplified.

    Every dash becomes ``-``, or ``−`` where it can be a number's sign. The hyphen of twenty-one
    becomes a space, so that it is never read as a range.
    """
    folded = (text if text.isascii() else text.translate(_FOLDS)).lower()
    if "-" in folded:
        folded = _MINUS.sub("−", _WITHIN_A_NUMBER.sub(" ", folded))
    if _SPLIT_FIGURE.search(folded):
        folded = _EURO_SUM.sub(_with_a_point, _GROUP_SPACE.sub(",", folded))
    return _TOKEN.split(folded)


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
        if len(token) in (3, 4):
            yield "HOURS", clock(int(token[:-2]), int(token[-2:]), exact=token[0] == "0")
        return
    if found := _CLOCK.fullmatch(token):
        hour, mark, minute, second = found.groups()
        time = clock(int(hour), int(minute), int(second or 0), exact=hour[0] == "0" or bool(second))
        yield "CLOCK" if mark == ":" else "HOURS", time
    if found := _YEAR_LAST.fullmatch(token):
        yield from _short_date(*found.groups())
    elif (found := _YEAR_FIRST.fullmatch(token)) and 1000 <= int(found[1]) < 3000:
        if found[4]:
            yield "DATE", calendar_day(int(found[1]), int(found[3]), int(found[4]))
    elif (found := _MONTH_YEAR.fullmatch(token)) and 1 <= int(found[1]) <= 12:
        yield "MONTHS", When(year=int(found[2]), month=int(found[1]))
    elif found := _TIMESTAMP.fullmatch(token):
        year, month, day, hours, minutes, seconds = (int(n or 0) for n in found.groups()[:6])
        date, time = calendar_day(year, month, day), clock(hours, minutes, seconds, exact=True)
        if date and time:
            yield "MOMENT", merge(date, time, When(zone=found[7].upper() or None))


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
        yield "DATE" if year or (len(first + second) == 4 and a < b) else "SHORT_DATE", date
