import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import spacy

from spacy_nlpext.core.errors import DataError, LimitError
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.responder.sql.model import SqlAnswerer
from spacy_nlpext.responder.sql.task import TASK

pytestmark = pytest.mark.slow

pytest.importorskip("torch")


@pytest.fixture(scope="module")
def nlp(root):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_sql").initialize(
        data=root / "assets/sql/questions.csv", steps=300, networks=1
    )
    return nlp


def test_a_new_value_is_bound(nlp):
    doc = nlp("Please, how much does baker's dozen cost?")
    assert doc._.sql == "SELECT price FROM product WHERE name = :v1"
    assert doc._.sql_parameters == {"v1": "Baker's Dozen"}
    assert (doc._.sql_columns, doc._.sql_rows, doc._.sql_truncated) == (["price"], [(9.0,)], False)
    assert nlp("Which fruit products cost less than 0.6?")._.sql_rows == [("Apple",), ("Plum",)]


@pytest.mark.parametrize(
    "text",
    [
        "How much does caviar cost?",
        "What is the cheapest wine?",
        "Which products are not sold out?",
        "Who won the World Cup?",
        "How much does York cost?",
        "What is it?",
        "Coffee",
        "",
    ],
)
def test_it_refuses_what_it_cannot_know(nlp, text):
    doc = nlp(text)
    assert doc._.sql is None and doc._.sql_rows is None and doc._.sql_refusal


def test_it_follows_the_database_that_it_is_given(nlp, root, tmp_path):
    path = shutil.copy(root / "assets/sql/shop.sqlite", tmp_path)
    nlp.to_disk(tmp_path / "saved")
    config = {"components.nlpext_sql.database": str(path), "components.nlpext_sql.max_rows": 2}
    loaded = spacy.load(tmp_path / "saved", config=config)
    question = "How much does Ben's Pie cost?"
    assert loaded(question)._.sql_refusal == "unknown words: Ben, Pie"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO product VALUES ('Ben''s Pie', 'bakery', x'00ff', 1, 2)")
    doc = loaded(question)
    assert doc._.sql_rows == [(b"\0\xff",)]
    assert json.dumps(loaded.get_pipe("nlpext_sql").to_json(doc)["sql_rows"]) == '[["00ff"]]'
    doc = loaded("List the bakery products.")
    assert len(doc._.sql_rows) == 2 and doc._.sql_truncated
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("DROP TABLE supplier")
    with pytest.raises(DataError, match=r"no column supplier\."):
        loaded(question)


def test_chinese_with_a_copy_of_the_database(tmp_path):
    path = tmp_path / "城市.db"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE 城市 (名称, 省, 人口)")
        rows = [("杭州", "浙江", 12), ("宁波", "浙江", 9), ("成都", "四川", 21)]
        connection.executemany("INSERT INTO 城市 VALUES (?, ?, ?)", rows)
    pairs = [
        ("杭州有多少人口？", "SELECT 人口 FROM 城市 WHERE 名称 = '杭州'"),
        ("宁波在哪个省？", "SELECT 省 FROM 城市 WHERE 名称 = '宁波'"),
    ]
    options = {"lang": "zh", "copy_database": True, "steps": 60, "width": 32, "networks": 2}
    model = SqlAnswerer.train(pairs, path, **options)
    assert SqlAnswerer.train(pairs, path, **options).to_bytes() == model.to_bytes()
    path.unlink()
    loaded = SqlAnswerer.from_bytes(model.to_bytes())
    answers = loaded.answer_many(["请问成都在哪个省", "成都有多少人口", "西安有多少人口"])
    assert [answer.rows for answer in answers] == [[("四川",)], [(21,)], None]


def test_threads_and_limits(nlp):
    engine = nlp.get_pipe("nlpext_sql").engine
    questions = ["Who supplies Cocoa?", "Count the products."] * 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(engine.answer, questions)) == list(map(engine.answer, questions))
    assert engine.answer("price of \ud800\0 x").rows is None
    with pytest.raises(LimitError):
        engine.answer("price " * 1001)


def test_a_refusal_counts_as_wrong(nlp, tmp_path):
    (tmp_path / "test.csv").write_text(
        "question;sql\n"
        "What is the price of Plum?;SELECT 0.4\n"
        "What is the price of Pear?;SELECT 99\n"
        "What is the price of caviar?;SELECT 1 WHERE 0\n"
        "Where is Vale Dairy?;SELECT 'York'\n"
    )
    report = TASK.evaluate(Evaluation(nlp, nlp.get_pipe("nlpext_sql"), tmp_path / "test.csv"))
    assert (report.score, report.metrics["answered"]) == (0.5, 0.75)
    assert report.metrics["baseline_accuracy"] == 0.5


def test_evaluation_takes_another_database_and_keeps_to_the_time_limit(nlp, root, tmp_path):
    path = shutil.copy(root / "assets/sql/shop.sqlite", tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE product SET price = 99")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    (tmp_path / "test.tsv").write_text(f"Price of Pear?\tSELECT 99\nHow many?\t{endless}\n")
    other = spacy.blank("en")
    pipe = other.add_pipe("nlpext_sql", config={"max_seconds": 0.05})
    pipe.from_bytes(nlp.get_pipe("nlpext_sql").to_bytes())
    asked = Evaluation(other, pipe, tmp_path / "test.tsv", settings={"database": path})
    report = TASK.evaluate(asked)
    assert (report.score, report.metrics["failing_gold_queries"]) == (0.5, 1)


def test_with_few_pairs_an_untaught_query_needs_better_than_even_odds(nlp):
    engine = nlp.get_pipe("nlpext_sql").engine
    untaught = SqlAnswerer(engine.notation, engine.generators, engine.database, [("a", "b")])
    taught, doubted = (one.answer("Price of Plum").candidates[0] for one in (engine, untaught))
    assert doubted["score"] == pytest.approx(taught["score"] ** 4, abs=1e-9)
