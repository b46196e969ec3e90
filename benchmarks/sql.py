"""Questions over GeoQuery's database: a batch beside one question at a time. There is no peer."""

import warnings

import spacy

from benchmarks.harness import CORPORA, Row, compare, print_rows
from spacy_nlpext.responder.sql.formats import read_pairs

DATA = CORPORA / "geoquery/geography.json.gz"


def rows() -> list[Row]:
    nlp = spacy.blank("en")
    with warnings.catch_warnings(action="ignore"):  # a few of the corpus's queries fail
        nlp.add_pipe("nlpext_sql").initialize(data=DATA, steps=400)
    questions = [pair.question for pair in read_pairs(DATA, part="dev")]
    nlp(questions[0])
    return [
        compare(
            "nlp.pipe",
            lambda: list(nlp.pipe(questions)),
            "our nlp(text)",
            lambda: list(map(nlp, questions)),
            amount=len(questions),
            unit="questions",
        )
    ]


if __name__ == "__main__":
    print_rows(rows())
