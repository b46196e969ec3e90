"""A mention is read whole or not at all. Every text is read on Monday 1 March 2027, in Shanghai."""

import random
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime, parsedate_to_datetime

import pytest

from spacy_nlpext.text.dates.reader import DateReader

READER = DateReader("2027-03-01T10:00", "Asia/Shanghai")


def values(text):
    return [(m.value, m.unit) if m.unit else m.value for m in READER.find(text)]


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("2023-07-03T16:05:00-04:00", "Mon, 3 Jul 2023 16:05:00 -0400|3 Jul 23 16:05 -04:00"),
        ("2027-03-01T09:30:00+02:00", "09:30:00 +0200|9:30am GMT+0200|09:30 EET|09:30+02:00"),
        ("2024-06-10T08:15:00+08:00", "Mon Jun 10 08:15:00 2024|2024:06:10 08:15:00"),
        ("2027-03-01T15:00:00+09:00", "3pm Tokyo time|3pm Asia/Tokyo|东京时间下午3点"),
        ("2027-03-02T09:00:00+08:00/2027-03-02T17:00:00+08:00", "09:00-17:00|09:00:00-17:00:00"),
        ("2019-12-05", "2019 Dec 5|2019 12 05|5 Dec 19|2019-W49-4|19年12月5日"),
        ("2026-09-01/2026-09-30", "2026 September|2026-09|the ninth month of 2026"),
        ("2023-01-01/2024-12-31", "2023/24|2023-24"),
        ("2023-07-01/2023-09-30", "23年第三季度|3Q23"),
        ("1998-01-01/1998-12-31", "我是98年出生的|九八年|生于98年"),
        ("2008-01-01/2008-12-31", "08年奥运会|零八年"),
        ("P23Y", "工作了23年|23年经验"),
        ("P98Y", "活了98年|98年历史"),
        ("2027-03-23", "下下下周二|four Tuesdays from now"),
        ("2027-03-05", "大大后天|the Friday after tomorrow"),
        ("2026-03-01", "去年的今天"),
        ("2027-03-08/2027-03-14", "the week of March 10|week 10 of 2027|2027年第10周"),
        ("2027-03-10T18:00:00+08:00/2027-03-10T22:00:00+08:00", "Wednesday evening next week"),
        ("../2027-03-05", "on or before Friday|3月5日或之前"),
        ("PT1H15M", "an hour and a quarter|one and a quarter hours|PT1H15M"),
        (1_500_000, "a million and a half|1.5M|1 500 000|1.5e6|一百五十余万"),
        (18, "a dozen and a half"),
        (3.5, "三又二分之一|3-1/2"),
        ((320.56, "CNY"), "叁佰贰拾元伍角陆分|參佰貳拾圓伍角陸分|320块5毛6"),
        ((12.35, "CNY"), "十二块三毛五|12块35"),
        ((100.05, "CNY"), "一百元零五分"),
        ((3_000_000, "CNY"), "300余万元"),
        ((250_000, "USD"), "a quarter of a million dollars|a quarter million dollars"),
        ((-42, "USD"), "negative $42|minus $42|-US$42"),
        ((-3, "%"), "负百分之三"),
        ((20, "AUD"), "A$20|AU $20|$20 AUD|20 Australian dollars"),
        ((20, "USD"), "a $20 bill|it's $20|give us $20"),
        ((20, "MXN"), "MX$20|20 Mexican pesos"),
        ((400, "SEK"), "SEK 400|400 sek|400瑞典克朗"),
        ((3e6, "USD"), "$3 MM|$3mm|$3 mln|3 MUSD"),
        ((7e12, "USD"), "$7tn|$7T"),
        ((5, "g"), "add 5g of salt"),
        ((83, "oz"), "5 lb 3 oz"),
        (([5e6, 1e7], "USD"), "$5-10 million|$5 to $10 million|5 or 10 million dollars"),
        ([1, 20_000], "from 1 to 20000"),
        (3, "ALL 3 options|try 3|TOP 3"),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA", "every day except Sunday"),
    ],
)
def test_one_value(value, texts):
    for text in texts.split("|"):
        assert values(text) == [value], text


@pytest.mark.parametrize(
    "text",
    "my 5G phone|a 5g phone|联通4/5G套餐|16G内存|3M company|24K gold|Z$100|10^6|2×10^5|12,34|"  # noqa: SIM905
    "3 quadrillion|5 mg/kg|twenty twenty|8.5折|五兆六十二亿|三十两|44 BC|March 15, 44 BC|2011-12|"
    "2024-162|13月5日|农历闰四月初五|康熙20年9月|次日上午9点|the next day at 5pm|"
    "the following Monday|every 2nd Tuesday|3pm Brazil time|3pm Africa/Lagos".split("|"),
)
def test_a_fragment_has_no_value(text):
    assert values(text) == []


@pytest.mark.parametrize(
    ("days", "texts"),
    [
        ("03-09 03-11", "下周二、周四|next Tuesday or Thursday|Tuesday and Thursday next week"),
        ("03-08 03-10 03-12", "下周一、三、五|Monday, Wednesday and Friday next week"),
        ("03-02 03-11", "Tuesday or next Thursday|周二和下周四"),
        ("03-09 03-04", "next Tuesday or this Thursday"),
        ("05-03 05-04", "May 3 and 4|3 or 4 May|5月3日、4日|5月3、4日|May 3rd, 4th"),
        ("03-02T15 03-02T16", "tomorrow at 3pm and 4pm|3 or 4pm tomorrow|明天下午3点或4点"),
    ],
)
def test_the_items_of_a_list_share_what_one_states(days, texts):
    expected = [f"2027-{day}{':00:00+08:00' * ('T' in day)}" for day in days.split()]
    for text in texts.split("|"):
        assert values(text) == expected, text


def test_a_list_shares_its_year_but_not_with_a_count():
    assert values("May 3 or 4, 2029") == ["2029-05-03", "2029-05-04"]
    assert values("December 30 and January 2, 2025") == ["2024-12-30", "2025-01-02"]
    assert values("May 3 and 4 people") == ["2027-05-03", 4]


def moments():
    rng = random.Random(0)
    for _ in range(60):
        zone = timezone(timedelta(minutes=rng.choice([0, -180, -210, -240, -600, 60, 345, 780])))
        yield datetime.fromtimestamp(rng.randrange(2**31), zone)


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%dT%H:%M:%S%z",
        "%Y%m%dT%H%M%S%z",
        "%Y-%m-%d %H:%M:%S.%f %z",
        "%d/%b/%Y:%H:%M:%S %z",
        "%a %b %d %H:%M:%S %Y %z",
        "%a %b %d %H:%M:%S %z %Y",
        "%a %b %d %Y %H:%M:%S GMT%z",
        "%m/%d/%Y %I:%M:%S %p %z",
    ],
)
def test_timestamps_read_back(layout):
    for moment in moments():
        assert values(f"[{moment:{layout}}] GET /") == [moment.isoformat()], f"{moment:{layout}}"


def test_mail_headers_equal_email_utils():
    rng = random.Random(0)
    for moment in moments():
        assert values(str(moment)) == [moment.isoformat()]
        header = format_datetime(moment)
        named = header[:-5] + rng.choice(["GMT", "EST", "EDT", "CST", "MDT", "PST", "PDT"])
        for text in (header, named):
            assert values(f"Date: {text}") == [parsedate_to_datetime(text).isoformat()], text


def test_currencies_equal_cldr():
    from babel.core import get_global
    from babel.numbers import format_currency, get_currency_name, get_territory_currencies

    day = datetime(2025, 6, 1).date()
    territories = get_global("territory_currencies")
    for code in {code for land in territories for code in get_territory_currencies(land, day)}:
        for text in (format_currency(1234, code, locale="en_US"), f"{code} 1,234"):
            # CLDR's signs for these are words: FCFA, F CFA, CFPF, Cg. ¥ is the yuan.
            if code not in ("XAF", "XOF", "XPF", "XCG", "JPY") or code in text:
                assert values(text) == [(1234, code)], text
        # By its name, a currency is right or else a plain number.
        text = f"1,234 {get_currency_name(code, 1234, 'en')}"
        assert values(text) in ([(1234, code)], [1234]), text


def test_a_day_before_a_company_is_no_sum():
    assert values("On October 28 AMD announced it") == ["2027-10-28"]
    assert values("In October 5000 AMD was paid")[-1] == (5000, "AMD")
