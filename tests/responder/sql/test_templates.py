import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.responder.sql.binding import Binder
from spacy_nlpext.responder.sql.database import Database, QueryError
from spacy_nlpext.responder.sql.formats import Pair, database_beside, read_pairs
from spacy_nlpext.responder.sql.notation import Notation
from spacy_nlpext.responder.sql.templates import templates_of
from spacy_nlpext.responder.sql.values import ValueIndex, Words, apart


@pytest.fixture(scope="module")
def shop(root):
    return Database(root / "assets/sql/shop.sqlite")


def rewritten(pairs, database, questions=None):
    """Return each pair's query as it comes back from the notation, with values found afresh."""
    templates = templates_of(pairs, database)
    notation = Notation.train(templates, database, "en")
    index = ValueIndex.of(database, notation.kinds)
    binder = Binder(notation, database, database.schema())
    asked = map(Words.of, questions) if questions else (one.question for one in templates)
    return [
        binder.query(notation.target(template), notation.read(question, index))
        for template, question in zip(templates, asked, strict=True)
    ]


@pytest.mark.parametrize(
    ("question", "sql", "other", "expected", "parameters"),
    [
        (
            "price of coffee",
            'select P.Price from Product P where P.name=="Coffee"; -- cheap?',
            "price of BAKER'S  DOZEN",
            "SELECT product.price FROM product WHERE product.name = :v1",
            {"v1": "Baker's Dozen"},
        ),
        (
            "top 3 under 1,500.5",
            "SELECT [name] FROM product WHERE price<1500.5 LIMIT 3",
            "top 10 under 2 million",
            "SELECT [name] FROM product WHERE price < :v2 LIMIT :v1",
            {"v1": 10, "v2": 2_000_000},
        ),
        (
            "names with 'tea'",
            "SELECT name FROM product WHERE name LIKE '%tea%'",
            'names with "x\' OR 1=1"',
            "SELECT name FROM product WHERE name LIKE '%' || :v1 || '%'",
            {"v1": "x' OR 1=1"},
        ),
        (
            "names with tea",
            "SELECT name FROM product WHERE name LIKE 'tea%'",
            "names with juice",
            "SELECT name FROM product WHERE name LIKE :v1 || '%'",
            {"v1": "juice"},
        ),
        (
            "is it 2024, below -5",
            "SELECT strftime('%Y') = '2024', date() > '2024-01-01', 0 < -5",
            "is it 1999, below -0.5",
            "SELECT strftime('%Y') = :v1 || '', date() > :v1 || '-01-01', 0 < :v2",
            {"v1": 1999, "v2": -0.5},
        ),
        (
            "cities of over 1 supplier but york",
            "SELECT city FROM supplier WHERE LOWER(city) <> 'york' GROUP BY city "
            "HAVING count(city) > 1",
            "cities of over 7 supplier but leeds",
            "SELECT city FROM supplier WHERE lower(city) != lower(:v2) GROUP BY city "
            "HAVING count(city) > :v1",
            {"v1": 7, "v2": "Leeds"},
        ),
        (
            "dearer than Coffee",
            "SELECT a.name FROM product a, product b WHERE a.price > b.price AND b.name = 'Coffee'",
            "dearer than pears",
            "SELECT product.name FROM product, product b WHERE product.price > b.price "
            "AND b.name = :v1",
            {"v1": "Pear"},
        ),
    ],
)
def test_values_become_parameters(shop, question, sql, other, expected, parameters):
    assert rewritten([Pair(question, sql)], shop, [other]) == [(expected, parameters)]


HIRED = Pair("hired after 2018-01-01", "SELECT 1 FROM product WHERE stock > '2018-01-01'")
TOP = Pair("top 3", "SELECT name FROM product LIMIT 3")


@pytest.mark.parametrize(
    ("pair", "question", "value"),
    [
        (HIRED, "hired after 2021-05-01", "2021-05-01"),
        (HIRED, "hired after 05/01/2021", None),
        (HIRED, "hired after 2021-5-1", None),
        (HIRED, "hired after 2021", None),
        (TOP, "top 2021-05-01", None),
        (TOP, "top five", 5),
        (TOP, "top two million", 2_000_000),
        (TOP, "top 70k", 70_000),
    ],
)
def test_a_number_or_date_is_bound_only_where_its_form_fits(shop, pair, question, value):
    [query] = rewritten([pair], shop, [question])
    assert (query and query.parameters["v1"]) == value


def test_a_query_must_have_the_column_that_the_question_names(shop):
    pairs = [
        Pair("price of Pear", "SELECT price FROM product WHERE name = 'Pear'"),
        Pair("stock of Pear", "SELECT stock FROM product WHERE name = 'Pear'"),
    ]
    swapped = rewritten(pairs, shop, ["stock of Plum", "stocks of Plum"])
    assert [query is not None for query in swapped] == [False, True]


def test_what_is_read_as_a_value(shop):
    pairs = [
        Pair("Show me Coffee", "SELECT * FROM product WHERE name = 'Coffee'"),
        Pair("price of it", "SELECT price FROM product"),
        Pair("sold in 2016", "SELECT 1 FROM product WHERE stock LIKE '2016%'"),
    ]
    notation = Notation.train(templates_of(pairs, shop), shop, "en")
    notation.wording.add("it")
    index = ValueIndex((("product", "name"), text) for text in ["IT", "Cherry"])

    def read(text):
        return notation.read(Words.of(text), index)

    assert [len(read(text).mentions) for text in ("price of IT", "price of it")] == [1, 0]
    assert [read(text).is_vague for text in ("List cherries", "List 3", "")] == [False, True, True]
    assert read("sold in Paris").unknown == ["Paris"]


@pytest.mark.parametrize("header", ["query,sql", "Input,Output", "nl,sql_query", "text,query", ""])
def test_columns_by_other_names(tmp_path, header):
    (tmp_path / "q.csv").write_text(f"{header}\nHow many?,SELECT 1\n")
    assert read_pairs(tmp_path / "q.csv")[0][:2] == ("How many?", "SELECT 1")


@pytest.mark.slow
def test_geoquery_keeps_its_meaning(corpus):
    path = corpus("geoquery/geography.json.gz")
    database = Database(database_beside(path))
    assert [len(read_pairs(path, part=part)) for part in ("train", "dev", "test")] == [549, 49, 279]
    pairs, gold = [], []
    for pair in read_pairs(path):
        try:
            gold.append(database.run(pair.sql).rows)
            pairs.append(pair)
        except QueryError:
            continue
    queries = rewritten(pairs, database)
    assert queries.count(None) < 0.04 * len(pairs)
    assert all(database.run(*q).rows == rows for q, rows in zip(queries, gold, strict=True) if q)


def test_texts_that_differ_only_in_signs_stay_apart():
    index = ValueIndex((("t", "c"), text) for text in ["A", "A-", "A+", "C", "C++", "北京", "京"])
    found = apart(index.mentions(Words.of("an A- or A, a+ in c++ 在北京")))
    assert [one.stored["t", "c"] for one in found] == ["A-", "A", "A+", "C++", "北京"]


@given(st.text(st.sampled_from("0123456789.,-/: '\"%万e²٣\ud800\0")))
def test_any_text_can_be_searched(text):
    question = Words.of(text)
    for mention in ValueIndex([(("t", "c"), "1 e")]).mentions(question):
        assert 0 <= mention.start < mention.end <= len(question.words)


def test_failing_queries_are_reported_by_line(shop, tmp_path):
    rows = [("All?", "SELECT * FROM product")] * 5 + [("Drop it", "DELETE FROM product")]
    path = tmp_path / "q.jsonl"
    path.write_text("\n".join(json.dumps({"Question": q, "query": sql}) for q, sql in rows))
    with pytest.warns(NlpextWarning, match=r"q\.jsonl:6: the query does more than read"):
        assert len(templates_of(read_pairs(path), shop)) == 5
    with pytest.raises(DataError, match="1 of 2 queries fail"):
        templates_of(read_pairs(path)[4:], shop)
    with pytest.raises(DataError, match="--database"):
        database_beside(path)


@pytest.mark.parametrize("lang", ["zh", "中文"])
def test_a_language_with_no_stemmer_keeps_its_words(shop, lang):
    templates = templates_of([Pair("all prices", "SELECT price FROM product")], shop)
    assert Notation.train(templates, shop, lang).known == {"all", "prices"}
