import gzip
import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext.pipeline.annotation import inputs, job, runner

TEXTS = [f"Owls hunt {n} mice." for n in range(10)]


@pytest.fixture(scope="module")
def lm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_ngram")
    nlp.to_disk(folder)
    return folder


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


def shards(folder):
    return records("".join(path.read_text() for path in sorted(Path(folder).glob("*.jsonl"))))


def test_a_line_out_for_each_line_in(nlpext, lm):
    lines = ["Owls hunt.", "", '  <b>"é"\u2028']
    found = records(nlpext("annotate", lm, input="\r\n".join(lines)).stdout)
    docs = list(spacy.load(lm).pipe(lines))
    assert [record["text"] for record in found] == lines
    assert [record["tokens"] for record in found] == [[t.text for t in doc] for doc in docs]
    assert found[0]["perplexity"] == pytest.approx(docs[0]._.perplexity)


def test_a_bad_record_keeps_its_place_and_sets_the_status(nlpext, lm):
    rows = ['{"Text": "a", "id": 7}', "", "{oops", '{"text": 1}', '{"text": "\\ud800"}', "[]"]
    rows += [json.dumps({"text": "x " * 600_000}), '{"text": "b"}']
    Path("in.jsonl.gz").write_bytes(gzip.compress("\n".join(rows).encode("utf-8-sig")))
    result = nlpext("annotate", lm, "in.jsonl.gz", status=3)
    first, *bad, last = records(result.stdout)
    assert (first["text"], first["meta"], last["text"]) == ("a", {"id": 7}, "b")
    assert [(record["line"], record["input"]) for record in bad] == list(enumerate(rows, 1))[2:7]
    assert "1,000,000 characters" in bad[-1]["error"]
    assert "Rejected 5 records" in result.stderr


def test_a_run_goes_on_where_it_stopped(nlpext, lm):
    rows = [json.dumps({"text": text}) for text in TEXTS]
    Path("in.jsonl").write_text("\n".join(["{oops", *rows, "{oops"]))
    command = ["annotate", lm, "in.jsonl", "--output", "out", "--shard-size", 4]
    nlpext(*command, status=3)
    whole = shards("out")
    assert [record["text"] for record in whole] == TEXTS
    Path("out/part-00000002.jsonl").rename("out/.part-00000002.jsonl.0123abcd.tmp")
    assert "3 records into out, after 2 shards" in nlpext(*command, status=3).stderr
    assert shards("out") == whole
    assert not list(Path("out").glob("*.tmp"))
    assert [record["line"] for record in records(Path("out/_rejects.log").read_text())] == [1, 12]

    Path("in.jsonl").write_text(rows[0])
    assert "--overwrite" in nlpext(*command, status=1).stderr
    nlpext(*command, "--overwrite")
    assert [record["text"] for record in shards("out")] == TEXTS[:1]
    assert not Path("out/_rejects.log").exists()


def test_overwriting_keeps_the_old_shards_until_the_new_are_whole(nlpext):
    Path("old.txt").write_text("\n".join(TEXTS))
    Path("new.txt").write_text("a\nb")
    Path("bad.txt").write_bytes(b"\xff")
    options = ["-o", "out", "--shard-size", 1]
    nlpext("annotate", "no_such_pipeline", "old.txt", *options, status=1)
    nlpext("annotate", "blank:en", "old.txt", *options)
    mine = [Path("out", name) for name in ("part-notes.txt", "part-00000001.csv")]
    for file in mine:
        file.write_text("mine")
    nlpext("annotate", "no_such_pipeline", "new.txt", *options, "--overwrite", status=1)
    nlpext("annotate", "blank:en", "new.txt", "bad.txt", *options, "--overwrite", status=1)
    assert [record["text"] for record in shards("out")] == TEXTS
    nlpext("annotate", "blank:en", "new.txt", *options, "--overwrite")
    assert [record["text"] for record in shards("out")] == ["a", "b"]
    assert [file.read_text() for file in mine] == ["mine", "mine"]
    assert [file.name for file in Path("out/.nlpext").iterdir()] == ["job.json"]


def test_shards_and_batches_are_bounded_in_characters(nlpext, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_SHARD_CHARACTERS", 100)
    monkeypatch.setattr(job, "_BATCH_CHARACTERS", 30)
    sizes, run = [], runner.Runner.run

    def counted(self, texts, *arguments, **options):
        sizes.append(len(texts))
        return run(self, texts, *arguments, **options)

    monkeypatch.setattr(runner.Runner, "run", counted)
    nlpext("annotate", "blank:en", "-o", "out", input="\n".join(TEXTS))
    assert [record["text"] for record in shards("out")] == TEXTS
    assert (len(list(Path("out").glob("part-*"))), max(sizes)) == (2, 2)


def test_other_files_are_never_replaced(nlpext, lm):
    Path("mine.jsonl").write_text("mine")
    assert "--overwrite" in nlpext("annotate", lm, "-o", "mine.jsonl", input="a", status=1).stderr
    nlpext("annotate", lm, "-o", ".", "--overwrite", input="a", status=1)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_parquet_in_and_out(nlpext, lm):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"id": range(11), "body": [None, *TEXTS]}), "in.parquet")
    options = ["--field", "body", "--shard-size", 1]
    nlpext("annotate", lm, "in.parquet", "-o", "out.parquet", *options, status=3)
    table = parquet.read_table("out.parquet").to_pydict()
    assert table["text"] == TEXTS
    assert [json.loads(meta)["id"] for meta in table["meta"]] == list(range(1, 11))
    assert table["perplexity"][0] == pytest.approx(spacy.load(lm)(TEXTS[0])._.perplexity)


def test_a_table_is_read_by_its_column(nlpext):
    Path("in.csv").write_text('Id;Body\n7;"Owls; mice\nand voles"\n\n8;' + "x " * 600_000)
    found = records(nlpext("annotate", "blank:en", "in.csv", "--field", "body", status=3).stdout)
    assert (found[0]["text"], found[0]["meta"]) == ("Owls; mice\nand voles", {"id": "7"})
    assert found[1]["line"] == 5
    assert "--field" in nlpext("annotate", "blank:en", "in.csv", status=1).stderr


def test_docbin_out(nlpext, lm):
    row = json.dumps({"text": TEXTS[0], "id": "a"})
    nlpext("annotate", lm, "--input-format", "jsonl", "-o", "out", "--format", "docbin", input=row)
    nlp = spacy.load(lm)
    (doc,) = DocBin().from_disk("out/part-00000000.spacy").get_docs(nlp.vocab)
    assert (doc._.perplexity, doc.user_data["meta"]) == (nlp(TEXTS[0])._.perplexity, {"id": "a"})


def test_the_vocabulary_stops_growing(monkeypatch):
    monkeypatch.setattr(runner, "_KEPT_STRINGS", 50)
    endless = runner.Runner(spacy.blank("en"))
    sizes = []
    for batch in range(4):
        words = [f"w{batch}x{i}" for i in range(100)]
        with endless.zone():
            assert endless.run([" ".join(words)], endless.to_json)[0]["tokens"] == words
        sizes.append(len(endless.nlp.vocab.strings))
    assert len(set(sizes)) == 1


def test_two_components_of_a_kind_both_show():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("nlpext_subwords", "first")
    nlp.add_pipe("nlpext_subwords", "second", config={"by_token": True})
    doc = nlp("I cannot. Go.")
    record = runner.Runner(nlp).to_json(doc.text, doc)
    assert record["sentences"] == [[0, 9], [10, 13]]
    assert record["subwords"] == doc._.nlpext["second"].subwords
    assert record["nlpext"]["first"]["subwords"] == doc._.nlpext["first"].subwords


def test_output_is_never_taken_for_input(nlpext, lm):
    Path("data").mkdir()
    Path("data/a.txt").write_text("\n".join(TEXTS))
    for extra in [], [], ["--overwrite"]:
        nlpext("annotate", lm, "data", "-o", "data/out", *extra)
    again = nlpext("annotate", lm, "data/out", "-o", "data/out", "--overwrite", status=1)
    assert "could delete" in again.stderr
    assert [record["text"] for record in shards("data/out")] == TEXTS


@pytest.mark.parametrize("name", ["out.json", "out.jsonl.gz"])
def test_a_file_name_makes_no_folder(nlpext, lm, name):
    assert ".jsonl file" in nlpext("annotate", lm, "-o", name, input="Hi", status=1).stderr
    assert not Path(name).exists()


def test_an_unknown_language_is_one_line(nlpext):
    assert nlpext("annotate", "blank:qq", input="Hi", status=1).stderr.count("\n") == 1


def test_a_record_brings_its_own_reference_time(nlpext):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_dates")
    nlp.to_disk("dates")
    lines = [{"text": "tomorrow", "reference_time": day} for day in ("2024-03-14", "2019-12-31")]
    Path("news.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    found = records(nlpext("annotate", "dates", "news.jsonl").stdout)
    assert [record["dates"][0]["value"] for record in found] == ["2024-03-15", "2020-01-01"]
