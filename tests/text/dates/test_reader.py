"""Every text is read at 10:00 on Monday 1 March 2027, at +05:30."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.text.dates.reader import KINDS, BatchReader, DateReader
from spacy_nlpext.text.dates.rules import grammar
from spacy_nlpext.text.dates.tokens import split

NOW = "2027-03-01T10:00+05:30"
READER = DateReader(NOW)

DATES = {
    "2027-03-02": "Tuesday|tomorrow|TOMORROW|明天|周二|３月２日|2 March|Mar. 2nd",
    "2027-03-01": "Monday|today|今天",
    "2027-03-03": "the day after tomorrow|in two days|后天|两天后|本周三",
    "2027-03-09": "a week from Tuesday|next Tuesday|Tuesday next week|下周二|下个星期二",
    "2027-02-26": "last Friday|three days ago|上周五|大前天",
    "2027-03-08": "in 5 business days|五个工作日后",
    "2027-04-05": "4/5/2027|5.4.2027|2027-04-05|05-Apr-27|first Monday of next month|下个月5号",
    "1998-05-03": "May 3, 1998|third of May nineteen ninety eight|一九九八年五月三日|98年5月3号",
    "2028-02-29": "February 29",
    "2027-02-13": "Saturday, February 13",
    "2027-03-31": "the last day of the month|本月最后一天",
    "2027-03-26": "Good Friday",
    "2028-11-23": "Thanksgiving 2028",
    "2028-01-26": "Chinese New Year|明年春节|大年初一",
    "2027-09-15": "中秋节|农历八月十五",
}
TIMES = {
    "03-01T16:00": "today 4pm|4 p.m.|16:00|four o'clock|in six hours|下午四点|今天16点|下午04:00",
    "03-02T09:00": "9am|tomorrow at 9|9:00 tomorrow morning|明早九点|明天9am",
    "03-01T18:45": "quarter to seven pm|6.45pm|six forty-five pm|差一刻七点|晚上6点45",
    "03-02T00:00": "midnight|12am|晚上12点",
    "03-02T01:00": "tonight at 1|tonight at 1am|今晚1点",
    "03-01T20:05": "8:05pm|eight oh five pm|晚上8点05|八点零五分",
    "03-01T12:00": "noon|12 pm|中午12点",
    "03-01T08:30": "an hour and a half ago|一个半小时前",
}
RANGES = {
    "2027-03-08/2027-03-14": "next week|下周|March 8-14|8 to 14 March|3月8日到14日",
    "2027-03-06/2027-03-07": "this weekend|周末",
    "2027-04-21/2027-04-30": "end of next month|from April twenty-first to 30|下个月底|4月下旬",
    "2027-12-28/2028-01-03": "from Dec 28 to Jan 3|12月28日至1月3日",
    "2027-07-01/2027-09-30": "Q3 2027|今年第三季度",
    "1990-01-01/1999-12-31": "the 1990s|the nineties|1990-1999|上世纪90年代",
    "2026-06-01/2026-08-31": "last summer|去年夏天",
    "2027-03-01/2027-03-04": "the next three days|within 3 days|未来三天",
    "../2027-03-04": "before March 5|until Thursday|3月5日之前",
    "2027-02-26/..": "since Friday",
    "2027-03-02T19:00:00+05:30/2027-03-02T21:00:00+05:30": "7-9pm tomorrow|明晚7点到9点",
    "2027-03-02T09:00:00+05:30/2027-03-02T17:00:00+05:30": "tomorrow from 9 to 5",
    "2027-03-01T22:00:00+05:30/2027-03-02T02:00:00+05:30": "10pm to 2am|晚上10点到凌晨2点",
    "2027-03-02T06:00:00+05:30/2027-03-02T12:00:00+05:30": "tomorrow morning|明天上午",
}
OTHERS = [
    ("duration", "PT1H30M", None, "90 minutes|1h30m|1.5 hours|1 hour and 30 minutes|一个半小时"),
    ("duration", "P1Y6M", None, "18 months|a year and a half|一年半"),
    ("duration_range", ["P3D", "P4D"], None, "3-4 days|three or four days|三四天|3天到4天"),
    ("recurrence", "FREQ=WEEKLY;INTERVAL=2", None, "every other week|每两周"),
    ("recurrence", "FREQ=MONTHLY;BYMONTHDAY=15", None, "the 15th of every month|每月15号"),
    ("number", 23500, None, "23,500|twenty-three thousand five hundred|两万三千五|2.35万"),
    ("number", 1005, None, "a thousand and five|一千零五"),
    ("number", 2.5, None, "two and a half|two point five|2 1/2|二点五"),
    ("number", 0.5, None, ".5|0.5|one half|二分之一"),
    ("ordinal", 21, None, "21st|twenty-first|第二十一"),
    ("amount", 5.2, "USD", "$5.20|five dollars and 20 cents|USD 5.2|5.2美元"),
    ("amount", 7.5, "EUR", "7,50 €|7,5 euros"),
    ("amount", 10_000, "USD", "$10 000|$10k|ten thousand dollars"),
    ("amount", 3.5, "CNY", "三块五|￥3.50|3.5元"),
    ("amount", 30, "%", "30%|thirty percent|百分之三十"),
    ("amount", -5, "°C", "-5°C|minus five degrees Celsius|零下五摄氏度"),
    ("amount_range", [2 * 10**6, 3 * 10**6], "EUR", "2 to 3 million euros|€2m-€3m"),
    ("amount_range", [None, 50], "CNY", "under 50 yuan|50元以下"),
]
EXPECTED = [
    *(("date", value, None, texts) for value, texts in DATES.items()),
    *(("time", f"2027-{value}:00+05:30", None, texts) for value, texts in TIMES.items()),
    *(("time_range" if "T" in v else "date_range", v, None, texts) for v, texts in RANGES.items()),
    *OTHERS,
]


@pytest.mark.parametrize(("kind", "value", "unit", "texts"), EXPECTED, ids=lambda x: str(x)[:20])
def test_spellings_of_one_value(kind, value, unit, texts):
    for text in texts.split("|"):
        assert READER.find(f"😀 {text}") == [(text, 2, 2 + len(text), kind, value, unit)]


@pytest.mark.parametrize(
    "text",
    [
        "You may march on, and May I sit in the sun? He sat. April said spring would fall.",
        "Wait a second: I second that, but get a second opinion first.",
        "No one knows which one of them said good morning twice a day.",
        "mp3, COVID-19, 4K, v1.2.3, 555-123-4567, 555-1972, 192.168.1.1, https://example.org/2027/03/01",
        "It was my last year there. February 30 does not exist.",
        "看一下，十分感谢，一起去吧，快一点，千万别忘，万一呢，一直一样",
        "然后天气就好了，目前天气有一点冷，晚上好，张三出现在这里，我有三点建议",
        "民国三十六年，有一天",
        "",
    ],
)
def test_lookalikes_are_not_mentions(text):
    assert READER.find(text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Book a table for 2 May 5th at 7", ["2", "May 5th at 7"]),
        ("a table for 2 tonight", ["2", "tonight"]),
        ("move Monday to Friday", ["Monday", "Friday"]),
        ("帮我订一张明天去北京的机票", ["一", "明天"]),
        ("查一下周末天气和下周天气", ["周末", "下周"]),
        ("due March\n5, unlike May\n\n6", ["March\n5", "6"]),
        ("an alarm for five thirty, by supper time", ["five thirty", "supper time"]),
        ("in her twenties she played fifties music", ["fifties"]),
    ],
)
def test_where_mentions_part(text, found):
    assert [mention.text for mention in READER.find(text)] == found


def test_a_fraction_is_no_day():
    assert [found.kind for found in READER.find("3月0.00125万号")] == ["date_range", "number"]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("seven", None, 7),
        ("seven", "time", "2027-03-01T19:00:00+05:30"),
        ("the fifteenth", "date", "2027-03-15"),
        ("may", None, "2027-05-01/2027-05-31"),
        ("3May", None, "2027-05-03"),
        ("tomorrow's", None, "2027-03-02"),
        ("3/4", "date", "2027-03-04"),
        ("3/4", None, 0.75),
        ("1995", "date", "1995-01-01/1995-12-31"),
        ("1995", "number", 1995),
        ("三", None, 3),
        ("a week", None, "P7D"),
        ("three people", "number", 3),
        ("three people", None, None),
        ("7天优品酒店", None, None),
        ("Monday or Friday", "date", None),
        ("Beijing", "date", None),
    ],
)
def test_a_slot_needs_no_context(text, kind, value):
    mention = READER.normalize(text, kind)
    assert (mention and mention.value) == value


def value_of(text, *reference, **settings):
    [mention] = DateReader(*reference or [NOW], **settings).find(text)
    return mention.value


def test_settings():
    assert value_of("Tuesday", prefer="past") == "2027-02-23"
    assert value_of("4/5/2027", day_first=True) == "2027-05-04"
    assert value_of("25/12/2027") == value_of("12/25/2027", day_first=True) == "2027-12-25"
    assert value_of("tomorrow", date(2027, 12, 31)) == "2028-01-01"


def test_zones():
    assert value_of("today", timezone="America/Los_Angeles") == "2027-02-28"
    assert value_of("4pm", "2027-03-01T10:00", "-0330") == "2027-03-01T16:00:00-03:30"
    assert value_of("July 1 at 3pm EST") == "2027-07-01T15:00:00-04:00"
    assert value_of("2027-04-05T16:00Z") == "2027-04-05T16:00:00+00:00"


def test_summer_time_moves_hours_but_not_days():
    eve = datetime(2027, 3, 27, 12, tzinfo=ZoneInfo("Europe/Paris"))
    assert value_of("in 24 hours", eve) == "2027-03-28T13:00:00+02:00"
    assert value_of("tomorrow at noon", eve) == "2027-03-28T12:00:00+02:00"


def test_the_default_reference_is_the_present():
    before = date.today()
    [mention] = DateReader().find("today")
    assert before <= date.fromisoformat(mention.value) <= date.today()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"reference": "soon"}, "reference"),
        ({"timezone": "Mars"}, "zone"),
        ({"prefer": "x"}, "prefer"),
    ],
)
def test_bad_settings_are_named(setting, cause):
    with pytest.raises(NlpextError, match=cause):
        DateReader(**setting)


TOKENS = st.sampled_from(sorted(grammar().vocabulary)) | st.from_regex(
    r"[0-9:/.,-]{1,9}", fullmatch=True
)


@pytest.mark.slow
@given(st.lists(TOKENS | st.text(st.characters(codec=None), max_size=2)).map(" ".join))
def test_any_text_gives_mentions_in_order(text):
    end = 0
    for mention in READER.find(text):
        assert end <= mention.start < mention.end
        assert (mention.text, mention.kind in KINDS) == (text[mention.start : mention.end], True)
        end = mention.end


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        ("lunch at 1|at 1|1:00|1点", "2027-03-11T13:00:00+08:00"),
        ("set an alarm for 7|7ish|dinner at 7|7 tonight|7:00p", "2027-03-10T19:00:00+08:00"),
        ("dinner tomorrow at 7|tmrw 7p|7p 2moro", "2027-03-11T19:00:00+08:00"),
        ("an alarm for 7 tomorrow|tomorrow 7", "2027-03-11T07:00:00+08:00"),
        ("the 15th at 3pm", "2027-03-15T15:00:00+08:00"),
        ("this time next week", "2027-03-17T14:20:00+08:00"),
        ("two hours after in one hour|過三個小時", "2027-03-10T17:20:00+08:00"),
        ("5pm to 2", "2027-03-10T17:00:00+08:00/2027-03-11T02:00:00+08:00"),
        (
            "mon to fri 9-5|周一至周五9点到17点",
            "2027-03-15T09:00:00+08:00/2027-03-19T17:00:00+08:00",
        ),
        ("book it for the 15th|for 3/15|3/15的机票|by EOD Monday", "2027-03-15"),
        ("a week on Wednesday|一周后的今天", "2027-03-17"),
        ("from the 11th to the 12th|明后两天", "2027-03-11/2027-03-12"),
        ("the weekend after next", "2027-03-27/2027-03-28"),
        ("before the end of the month|月底前", "../2027-03-31"),
        ("H1 2027", "2027-01-01/2027-06-30"),
        ("every 1st of the month", "FREQ=MONTHLY;BYMONTHDAY=1"),
        ("每月底|每個月最後一天", "FREQ=MONTHLY;BYMONTHDAY=-1"),
        ("dinner at 7 every day", "FREQ=DAILY;BYHOUR=19;BYMINUTE=0"),
        ("工作日早上7点", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=7;BYMINUTE=0"),
        ("1 hour 30", "PT1H30M"),
        ("€1.234,50|1.234,5 €|1234,50 euros|1.2345k", 1234.5),
        ("一米七五", 1.75),
        ("两斤半", 2.5),
        ("一两百块|一二百", [100, 200]),
        ("十几天", ["P11D", "P19D"]),
    ],
)
def test_as_people_type_to_a_bot(texts, value):
    for text in texts.split("|"):
        assert value_of(text, "2027-03-10T14:20+08:00") == value, text


def test_the_small_hours_are_meant_in_the_evening():
    assert value_of("at 2", "2027-03-10T22:00Z") == "2027-03-11T02:00:00+00:00"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("move my 3pm to 4pm", ["3pm", "4pm"]),
        ("reschedule the call from Monday to Friday", ["Monday", "Friday"]),
        ("move it to 3pm to 4pm", ["3pm to 4pm"]),
        ("the move is from Monday to Friday", ["from Monday to Friday"]),
        ("dinner for 4 at 7", ["4", "7"]),
        ("next year to 2027", []),
        ("an alarm for 10 minutes", ["10 minutes"]),
        ("电话是010-12345678，最後一天，然後天黑了", []),
    ],
)
def test_words_further_off_decide(text, found):
    assert [mention.text for mention in READER.find(text)] == found


def test_traditional_text_is_read_as_simplified_text_is():
    opencc = pytest.importorskip("opencc")
    words = sorted(grammar().vocabulary | grammar().neighbours)
    simplified = "".join(word for word in words if not word.isascii() and word.isalpha())
    # Alone, a character gets its commonest Traditional form.
    traditional = "".join(map(opencc.OpenCC("s2tw").convert, simplified))
    assert split(traditional) == split(simplified)


def test_a_batch_reader_reads_as_the_reader_that_it_is_like():
    reader = DateReader("2027-03-01T09:00", "Asia/Shanghai", "past", day_first=True)
    batch = BatchReader.like(reader)
    for text in ["Friday at 5", "on 3/4", "Friday at 5", "30 February", "Friday"]:
        assert batch.find(text) == reader.find(text)
        assert batch.find(text, "2020-01-01") == reader.find(text, "2020-01-01")
