"""Chinese days, weeks, months and years.

With no spaces, a word's characters also turn up across two others: 然后|天气 holds 后天. The
contexts of the rules leave those out.
"""

from ..chart import Grammar
from ..values import Idiom, When, decade, full_year, merge
from .common import HAN_CLOSERS, INT, day_of, iso_week, nth_of, numbered, period, quarter, year_of
from .durations import AFTER_A_LENGTH, BEFORE_A_LENGTH, YEAR_LIKE
from .english_days import WEEKEND
from .numerals import HAN_NUMERALS

WEEK = "周|星期|礼拜"
_STEPS = {"上|上一": -1, "这|本|这一": 0, "下|下一": 1}
# What 上, 下 and 本 also end: 晚上, 一下, 日本.
_BEFORE_STEP = "一|晚|早|马|加|以|网|线|剩|留|如|日|基|根|成|版"
_BEFORE_EARLIER = "目|之|以|当|从|眼|提|此|年|天|周|月"
_BEFORE_LATER = "然|之|以|最|午|饭|雨|随|今|此|先|年|天|周|月"
_NUMBERED_THINGS = "|".join("线楼院门口房床车位店馆电球机桌窗厅码字文公台洞选")
# Their years are neither ours nor lengths of time.
_ERAS = "公元前|民国|贞观|洪武|永乐|嘉靖|万历|崇祯|顺治|康熙|雍正|干隆|嘉庆|道光|光绪"
_SEASONS = {"春天|春季": 3, "夏天|夏季": 6, "秋天|秋季": 9, "冬天|冬季": 12}


def add_rules(g: Grammar) -> None:
    g.words("HAN_STEP_WORD", _STEPS, anchor=False)
    g.rule("HAN_STEP_WORD", "下 HAN_STEP_WORD", lambda n: n + 1 if n > 0 else None)
    g.rule("HAN_STEP_WORD", "上 HAN_STEP_WORD", lambda n: n - 1 if n < 0 else None)
    g.rule("GREATS", "大 GREATS?", lambda n: (n or 0) + 1)
    g.rule("HAN_STEP", "HAN_STEP_WORD 个?", not_after=_BEFORE_STEP)
    g.rule("HAN_STEP", "HAN_STEP_WORD 个")
    g.rule("HAN_STEP", "HAN_STEP_WORD", lambda n: n if n == 0 else None, not_after="日|基|根|成|版")
    _years(g)
    _months(g)
    _weeks(g)
    _days(g)


def _near(g: Grammar, symbol: str, unit: str, plain: dict[str, int], word: str) -> None:
    g.words(symbol, {name: period(unit, count) for name, count in plain.items()})
    g.rule(symbol, f"GREATS 前{word}", lambda n: period(unit, -2 - n))
    g.rule(symbol, f"GREATS 后{word}", lambda n: period(unit, 2 + n))
    g.rule(symbol, f"前{word}", lambda: period(unit, -2), not_after=_BEFORE_EARLIER)
    g.rule(symbol, f"后{word}", lambda: period(unit, 2), not_after=_BEFORE_LATER)


def _years(g: Grammar) -> None:
    _near(g, "HAN_YEAR", "year", {"去年": -1, "今年|本年度": 0, "明年": 1}, "年")
    g.rule("HAN_YEAR", "DIGITS 年", year_of)
    g.rule("HAN_YEAR", "HAN_PLACES 年", lambda digits: year_of(int(digits)))
    g.rule("HAN_YEAR", f"公元 {INT} 年", lambda n: When(year=n) if n in range(1, 3000) else None)
    g.rule("IDIOM", f"{_ERAS} {INT} 年", lambda _: Idiom())
    _short_years(g)
    g.rule("YEARS", "HAN_YEAR")
    g.rule("YEARS", f"{INT} 年代", decade)
    g.rule("YEARS", "上世纪|上个世纪 HAN|DIGITS 年代", lambda n: decade(1900 + n))
    g.rule("YEARS", f"{INT} 世纪 {INT} 年代", lambda c, n: decade(100 * (c - 1) + n))
    g.rule(
        "YEARS",
        f"{INT} 世纪",
        lambda c: When(year=100 * (c - 1), n_months=1200) if 1 < c < 30 else None,
    )


def _short_years(g: Grammar) -> None:
    """Two digits and 年 are a year where their form or their context rules out a length of time."""
    g.rule("SHORT_YEAR", "UNPADDED|HAN_PLACES 年", _short_year, not_after=HAN_NUMERALS)
    g.rule("SHORT_YEAR", "PADDED 年", lambda n: When(year=full_year(n)))
    g.rule("HAN_YEAR", "PADDED 年", lambda n: When(year=full_year(n)))
    g.rule("HAN_YEAR", "HAN_PLACES 年", _spelled_short_year, not_after=HAN_NUMERALS)
    g.rule(
        "HAN_YEAR",
        "UNPADDED 年",
        lambda n: _short_year(n) if n in YEAR_LIKE else None,
        not_after=f"{BEFORE_A_LENGTH}|前",
        not_before=f"{AFTER_A_LENGTH}|代|级",
    )
    g.rule("HAN_YEAR", "SHORT_YEAR", before="出|毕|入|那|属|奥", not_after=BEFORE_A_LENGTH)
    g.words("CUE", {"生于|建于|成立于|毕业于|始于": When(n_months=12)}, anchor=False)
    g.rule("WITH_CUE", "CUE SHORT_YEAR", lambda cue, year: year if cue.n_months else None)


def _months(g: Grammar) -> None:
    g.rule("HAN_MONTH", f"{INT} 月 份?", lambda n: When(month=n) if n in range(1, 13) else None)
    g.rule("MONTH_NUMBER", "DIGITS|HAN", lambda n: When(month=n) if n in range(1, 13) else None)
    g.rule("DAY_NUMBER", "HAN", day_of, after="、|和|或|及", before=HAN_CLOSERS)
    g.words("HAN_MONTH", {"元月": When(month=1)})
    g.words("HAN_SEASON", {name: When(month=n, n_months=3) for name, n in _SEASONS.items()})
    g.words(
        "HAN_SEASON", {"上半年": When(month=1, n_months=6), "下半年": When(month=7, n_months=6)}
    )
    g.rule("HAN_SEASON", f"第? {INT} 季度", quarter)
    g.rule("ONE_MONTH", "HAN_MONTH")
    g.rule("ONE_MONTH", "HAN_YEAR|SHORT_YEAR 的? HAN_MONTH", merge)
    g.rule("ONE_MONTH", "HAN_STEP 月", lambda step: period("month", step), not_before="亮|光|饼|球")
    g.anchors.update("月度周周期拜末")
    g.rule("MONTHS", "ONE_MONTH|HAN_SEASON")
    g.rule("MONTHS", "HAN_YEAR|SHORT_YEAR 的? HAN_SEASON", merge)
    g.words("HAN_HALF", {"前半年": When(month=1, n_months=6), "后半年": When(month=7, n_months=6)})
    g.rule("MONTHS", "HAN_YEAR 的? HAN_HALF", merge)
    g.rule("MONTHS", "HAN_STEP 季度", lambda step: period("quarter", step))
    g.words("HAN_THIRD", numbered("初|上旬 中旬 底|末|下旬"), anchor=False)
    g.rule(
        "DAYS", "ONE_MONTH|YEARS 的? 月|年? HAN_THIRD", lambda when, n: merge(when, When(third=n))
    )
    g.rule(
        "DAYS",
        "SHORT_YEAR 年? HAN_THIRD",
        lambda year, n: merge(year, When(third=n)),
        not_before="中|级|一|二|三|心|恋|薪",
    )
    g.rule("DAYS", "月 HAN_THIRD", lambda n: When(period=("month", 0), third=n))
    g.rule(
        "DAYS",
        "年 HAN_THIRD",
        lambda n: When(period=("year", 0), third=n),
        not_before="中|级|一|二|三",
    )
    g.anchors.update("初底")


def _weeks(g: Grammar) -> None:
    g.rule("WEEKS", f"HAN_STEP {WEEK}", lambda step: period("week", step), not_before="围|边|到")
    g.rule("WEEKS", f"HAN_STEP {WEEK}", lambda step: period("week", step), before="到")
    g.words("HAN_WEEKEND", {"周末": WEEKEND})
    g.rule("HAN_WEEKEND", "周六日|周六周日", lambda: WEEKEND, not_before="出|落|程|本")
    g.rule("DAYS", "HAN_WEEKEND")
    g.rule("DAYS", "HAN_STEP|WEEKS 的? HAN_WEEKEND", _in_week)
    g.words("DAY_NAME", numbered("一|1 二|2 三|3 四|4 五|5 六|6"), anchor=False)
    g.rule(
        "NAMED_DAY",
        "DAY_NAME",
        lambda n: When(weekday=n),
        not_before="直|定|般|样|共|些|切|个|次|天|号",
    )
    g.rule("NAMED_DAY", "日|天", lambda: When(weekday=6), not_before="气|天|程|本|历|报")
    g.rule("HAN_WEEKDAY", f"{WEEK} NAMED_DAY", not_after="四|圆")
    g.rule("DATE", "HAN_WEEKDAY")
    g.rule("DATE", "HAN_STEP|WEEKS 的? HAN_WEEKDAY", _in_week)
    g.rule("WEEKS", "HAN_YEAR 的? ORD|HAN_NTH 周", lambda year, n: iso_week(n, year))
    g.words("HAN_NTH", {"最后一": -1}, anchor=False)
    g.rule("DATE", "ONE_MONTH 的? ORD|HAN_NTH 个 HAN_WEEKDAY", lambda m, n, day: nth_of(n, day, m))
    g.rule("DAYS", f"ONE_MONTH 的? ORD|HAN_NTH 个? {WEEK}", lambda m, n: nth_of(n, None, m))
    g.rule(
        "DATE",
        "ONE_MONTH|HAN_YEAR 的? ORD|HAN_NTH 天",
        lambda m, n: day_of(n, m) if n in (1, -1) else None,
    )


def _days(g: Grammar) -> None:
    near = {"昨天|昨日|昨儿": -1, "今天|今日|今儿|今儿个": 0, "明天|明日|明儿|明儿个": 1}
    _near(g, "DATE", "day", near, "天")
    g.rule("HAN_DAY", f"{INT} 日|号", day_of, not_before=_NUMBERED_THINGS)
    g.rule(
        "DATE", "HAN_DAY", not_after="第|路|街|道|巷|弄|村|同|区|苑", not_before="游|本|元|三|千"
    )
    g.rule("DATE", f"ONE_MONTH 的? {INT} 日|号", lambda month, n: day_of(n, month))
    g.rule(
        "DATE",
        f"ONE_MONTH {INT}",
        lambda month, n: day_of(n, month),
        before="$|,|。|、|?|!|到|至|的|和|或|去|上|下|早|晚|中",
    )
    g.rule("DATE", "HAN_YEAR|SHORT_YEAR 的? HOLIDAY", merge)
    g.rule("DATE", "HAN_WEEKDAY ,? DATE", lambda name, day: merge(name, day) if day.month else None)
    g.rule("DATE", "DATE ,|(? HAN_WEEKDAY )?", lambda day, _: day if day.weekday is None else None)
    g.rule(
        "DATE",
        "DATE (? DATE )?",
        lambda said, day: day if said.period and day.month else None,
        after="$|是|于|,",
    )

    g.words("LUNAR_MONTH", {"正月|大年": 1, "冬月": 11, "腊月": 12})
    g.rule("LUNAR_MONTH", f"农历|阴历|旧历 {INT} 月", lambda n: n if n in range(1, 13) else None)
    g.rule("LUNAR_MONTH", "农历|阴历|旧历 LUNAR_MONTH")
    g.rule("LUNAR_DAY", f"LUNAR_MONTH 初? {INT} 日|号?", _lunar)
    g.rule("LUNAR_DAY", "HAN_MONTH 初 HAN", lambda month, day: _lunar(month.month, day))
    g.rule("DATE", "HAN_YEAR? LUNAR_DAY", merge)


def _short_year(year: int | str) -> When | None:
    """Read the year of 98年3月 and 九八年三月."""
    has_two_digits = len(year) == 2 if isinstance(year, str) else 10 <= year < 100
    return When(year=full_year(int(year))) if has_two_digits else None


def _spelled_short_year(digits: str) -> When | None:
    """Read 九八年 and 零八年. 七八年 and 三五年 are a few years."""
    is_rough = digits in "123456789" or digits == "35"
    return None if is_rough else _short_year(digits)


def _in_week(week: int | When, day: When) -> When | None:
    return merge(week if isinstance(week, When) else period("week", week), day)


def _lunar(month: int, day: int) -> When | None:
    return When(month=month, day=day, lunar=True) if day in range(1, 31) else None
