import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.responder.sql.database import Database, QueryError

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture
def path(root, tmp_path):
    return shutil.copy(root / "assets/sql/shop.sqlite", tmp_path / "my 店 #1?.sqlite")


@pytest.mark.parametrize("is_copy", [False, True])
@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM product",
        "WITH x AS (SELECT 1) UPDATE product SET price = 0",
        "SELECT 1; DROP TABLE product",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA user_version = 3",
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/other.db'",
        "BEGIN",
    ],
)
def test_nothing_but_reading_is_allowed(path, sql, is_copy):
    before = path.read_bytes()
    database = Database(path, Database(path).snapshot() if is_copy else None)
    for use in (database.run, database.program):
        with pytest.raises(QueryError):
            use(sql.format(folder=path.parent))
    assert database.run("SELECT count(*) FROM product WHERE price > 0").rows == [(13,)]
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_time_and_rows_are_limited(path):
    database = Database(path)
    with pytest.raises(QueryError, match="seconds"):
        database.run(f"{COUNTING} SELECT max(i) FROM n", max_seconds=0.01)
    assert database.run(f"{COUNTING} SELECT i FROM n", max_rows=2) == (["i"], [(1,), (2,)], True)
    assert not database.run("SELECT * FROM supplier", max_rows=5).truncated


def test_a_compressed_file_and_a_write_ahead_log(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; DELETE FROM supplier WHERE id > 1")
        image = Database(path).snapshot()
        connection.execute("PRAGMA wal_checkpoint")
    packed = path.with_name("shop.db.gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for database in (Database("gone", image), Database(packed)):
        assert database.run("SELECT name FROM supplier").rows == [("Hill Farm",)]


def test_a_missing_or_foreign_file_is_named(tmp_path):
    with pytest.raises(DataError, match="no such database"):
        Database(tmp_path / "shop.db").schema()
    assert not list(tmp_path.iterdir())
    (tmp_path / "shop.db").write_text("name,price\n" * 100)
    for use in (Database.schema, Database.snapshot):
        with pytest.raises(DataError, match=r"shop\.db: cannot read"):
            use(Database(tmp_path / "shop.db"))
    (tmp_path / "shop.db").write_text("")
    with pytest.raises(DataError, match="no table"):
        Database(tmp_path / "shop.db").snapshot()
