"""Languages other than English and Chinese, read on Monday 1 March 2027."""

import random
import subprocess
import sys
from datetime import date

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from spacy_nlpext.text.dates.locales import reads_language
from spacy_nlpext.text.dates.reader import DateReader
from spacy_nlpext.text.dates.rules import grammar

NOW = "2027-03-01T10:00Z"


def values(lang, text, **settings):
    found = DateReader(NOW, lang=lang, **settings).find(text)
    return [(m.value, m.unit) if m.unit else m.value for m in found]


@pytest.mark.parametrize(
    ("lang", "text", "value"),
    [
        ("pt", "03/04/2027", "2027-04-03"),
        ("pt", "25 de março", "2027-03-25"),
        ("pt-BR", "amanhã", "2027-03-02"),
        ("pt", "depois de amanha às 8 da noite", "2027-03-03T20:00:00+00:00"),
        ("pt", "na sexta", "2027-03-05"),
        ("pt", "de 25 a 27 de março", "2027-03-25/2027-03-27"),
        ("pt", "uma hora e meia", "PT1H30M"),
        ("pt", "R$ 1.234,56", (1234.56, "BRL")),
        ("pt", "mil e quinhentos reais", (1500, "BRL")),
        ("de", "Guten Morgen, morgen früh um halb acht", "2027-03-02T07:30:00+00:00"),
        ("de", "am 25.3. um 14.30 Uhr", "2027-03-25T14:30:00+00:00"),
        ("de", "vor drei Tagen", "2027-02-26"),
        ("es", "mañana a las cinco y media de la tarde", "2027-03-02T17:30:00+00:00"),
        ("es", "el viernes pasado", "2027-02-26"),
        ("fr", "tous les lundi à 9h30", "FREQ=WEEKLY;BYDAY=MO;BYHOUR=9;BYMINUTE=30"),
        ("it", "dopodomani alle 9", "2027-03-03T09:00:00+00:00"),
        ("nl", "morgen om half acht", "2027-03-02T07:30:00+00:00"),
        ("ja", "来週の金曜日の午後3時半", "2027-03-12T15:30:00+00:00"),
        ("ja", "¥500", (500, "JPY")),
        ("th", "25 มีนาคม 2571", "2028-03-25"),
        ("th", "พรุ่งนี้สองทุ่ม", "2027-03-02T20:00:00+00:00"),
        ("vi", "thứ sáu tuần sau", "2027-03-12"),
        ("ru", "завтра в 15:30", "2027-03-02T15:30:00+00:00"),
        ("ar", "٢٥ مارس", "2027-03-25"),
        ("en-GB", "3/4/2027", "2027-04-03"),
        ("xx", "3/4/2027", "2027-03-04"),
    ],
)
def test_one_value(lang, text, value):
    assert values(lang, text) == [value]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("pt", "ter um mar na segunda casa, set out"),
        ("de", "guten Morgen, so ist die nächste am Mi"),
        ("es", "mi próxima casa junto al mar por la mañana"),
        ("ja", "月がきれいで一緒に見る"),
        ("th", "สามารถ"),
        ("ru", "в следующую пятницу"),
    ],
)
def test_ordinary_words_and_fragments_have_no_value(lang, text):
    assert values(lang, text) == []


@pytest.mark.parametrize("lang", "de es fr id it ja ko nl pl pt ru sv tr vi".split())  # noqa: SIM905
def test_what_babel_writes_reads_back(lang):
    for day in (date(2028, month, 2 * month + 1) for month in range(1, 13)):
        for layout in ("long", "full"):
            text = format_date(day, layout, lang)
            assert values(lang, text) == [day.isoformat()], text
    assert values(lang, format_decimal(1234567.5, locale=lang)) == [1234567.5]


def test_a_slot_needs_no_context():
    reader = DateReader(NOW, lang="pt")
    assert reader.normalize("uma", "number").value == 1
    assert reader.normalize("março", "date").value == "2027-03-01/2027-03-31"
    assert reader.normalize("sete", "time").value == "2027-03-01T19:00:00+00:00"


def test_day_first_overrides_the_language():
    assert values("pt", "03/04/2027", day_first=False) == ["2027-03-04"]


def test_which_languages_are_read():
    assert all(map(reads_language, ["en", "zh", "pt_BR", "nb"]))
    assert not any(map(reads_language, ["xx", "grc", "", "../en"]))


def test_english_loads_none_of_the_libraries():
    code = (
        "import sys; from spacy_nlpext.text.dates.reader import DateReader;"
        "DateReader(lang='en').find('3/4/2027');"
        "sys.exit(bool({'babel', 'dateparser', 'unicode_rbnf'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("lang", [None, "de", "ja", "pt", "th"])
def test_any_run_of_the_grammars_words_gives_mentions_in_order(lang):
    rng, reader = random.Random(0), DateReader(NOW, lang=lang)
    rules = grammar(lang)
    groups = [sorted(rules.neighbours | rules.coordinators), sorted(rules.vocabulary)]
    groups.append(["0", "1", "05", "12", "31", "2027", "3/4", "9:30", "08:15:00", "1.5", "0400"])
    for _ in range(1000):
        text, end = " ".join(rng.choice(rng.choice(groups)) for _ in range(6)), 0
        for mention in reader.find(text):
            assert end <= mention.start < mention.end, text
            end = mention.end
