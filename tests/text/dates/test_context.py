"""Scale words, and days that their neighbours decide. Read on Monday 1 March 2027."""

from datetime import date

import pytest
from babel.numbers import format_compact_decimal

from spacy_nlpext.text.dates.reader import DateReader

NOW = "2027-03-01T10:00Z"


def values(lang, text, **settings):
    found = DateReader(NOW, lang=lang, **settings).find(text)
    return [(m.value, m.unit) if m.unit else m.value for m in found]


@pytest.mark.parametrize("lang", ["de", "es", "fr", "pt", "ru"])
def test_every_compact_number_that_babel_writes(lang):
    for number in (2400, 10**6, 2_400_000, 5 * 10**9, 1_600_000_000_000):
        for width in ("short", "long"):
            text = format_compact_decimal(number, format_type=width, fraction_digits=1, locale=lang)
            assert values(lang, f"{text} €") == [(number, "EUR")], text


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("de", "2,4 Mrd. Euro, 5 Mio €", [(2.4e9, "EUR"), (5e6, "EUR")]),
        ("de", "2 bis 3 Mio. Euro", [([2e6, 3e6], "EUR")]),
        ("de", "3 Bio Eier", [3]),
        ("de", "49,- € statt 1.299,-- Euro", [(49, "EUR"), (1299, "EUR")]),
        ("es", "1,6 billones de euros", [(1.6e12, "EUR")]),
        ("fr", "2 milliards d'euros", [(2e9, "EUR")]),
        ("en", "moved to Thursday (March 11) at 2", ["2027-03-11T14:00:00+00:00"]),
        ("en", "tomorrow (March 2) at 3pm", ["2027-03-02T15:00:00+00:00"]),
        ("de", "Donnerstag (11.3.) um 14 Uhr", ["2027-03-11T14:00:00+00:00"]),
        ("de", "morgen um halb drei", ["2027-03-02T14:30:00+00:00"]),
        ("de", "um 11 Uhr morgen", ["2027-03-02T11:00:00+00:00"]),
        ("de", "am Morgen um 5 Uhr", ["2027-03-02T05:00:00+00:00"]),
        ("es", "mañana a las tres", ["2027-03-02T15:00:00+00:00"]),
        ("es", "a las tres de la mañana", ["2027-03-02T03:00:00+00:00"]),
        ("en", "Dec 23 through Jan 2, back on the 3rd", ["2027-12-23/2028-01-02", "2028-01-03"]),
        ("en", "Dec 23 - Jan 2. Back on Monday.", ["2027-12-23/2028-01-02", "2028-01-03"]),
        ("en", "I leave May 12, back on the 2nd", ["2027-05-12", "2027-06-02"]),
        ("en", "due June 20, so send it by the 18th", ["2027-06-20", "2027-06-18"]),
        ("en", "It opens June 20. Call me on the 5th.", ["2027-06-20", "2027-03-05"]),
        ("en", "It opens June 20, call me back on Friday", ["2027-06-20", "2027-03-05"]),
        ("en", "I joined June 5, 2019 and am paid on the 15th", ["2019-06-05", "2027-03-15"]),
        ("zh", "5月30日出发，2号回来", ["2027-05-30", "2027-06-02"]),
    ],
)
def test_mentions(lang, text, expected):
    assert values(lang, text) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Mo., 8.3. von 14 bis 15.30 Uhr"),
        ("de", "von 14 bis 15:30 Uhr am 8. März"),
        ("es", "el 8 de marzo de 14 a 15.30 h"),
        ("ru", "8 марта с 14:00-15:30"),
    ],
)
def test_hours_on_a_day(lang, text):
    assert values(lang, text) == ["2027-03-08T14:00:00+00:00/2027-03-08T15:30:00+00:00"]


def test_the_default_day_is_for_times_with_none():
    assert values("en", "at 2; then tomorrow at 9", default_day=date(2027, 5, 4)) == [
        "2027-05-04T14:00:00+00:00",
        "2027-03-02T09:00:00+00:00",
    ]
