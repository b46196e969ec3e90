"""Targets for `scripts.fuzz`: the files and the models of the tasks that train on a corpus."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import spacy

from scripts.fuzz.targets import ROOT, TEXTS, Case, saved, tiny_encoder, written
from spacy_nlpext.aspects.corpus import read_with_variants
from spacy_nlpext.coref.readers import read_chains
from spacy_nlpext.formats.documents import read_documents
from spacy_nlpext.ner.corpus import EntityCorpus
from spacy_nlpext.ner.linker.knowledge import Knowledge, Occurrence
from spacy_nlpext.ner.linker.names import NameList
from spacy_nlpext.ner.linker.readers import read_entities, read_linked, read_sources
from spacy_nlpext.pipes.keywords.model import Keywords
from spacy_nlpext.pipes.multiword.formats import read_marked, read_phrases
from spacy_nlpext.pipes.multiword.model import Multiwords
from spacy_nlpext.relations.corpus import examples_of, read_samples
from spacy_nlpext.relations.graphs.corpus import read_graphs
from spacy_nlpext.relations.roles.corpus import read_roles
from spacy_nlpext.relations.samples import Sample
from spacy_nlpext.relations.senses.readers import read_senses
from spacy_nlpext.responder.reading.squad import read_questions
from spacy_nlpext.responder.sql.database import Database
from spacy_nlpext.responder.sql.formats import read_pairs
from spacy_nlpext.responder.sql.model import SqlAnswerer
from spacy_nlpext.responder.sql.notation import Notation
from spacy_nlpext.responder.sql.templates import templates_of
from spacy_nlpext.tagger.corpus import Treebank
from spacy_nlpext.textcat.formats import read_labelled
from spacy_nlpext.textcat.model import TextClassifier
from spacy_nlpext.vectors.analogies import read_analogies, score_analogies

ASSETS = ROOT / "assets"
SHOP = ASSETS / "sql/shop.sqlite"
#: A multiword token, an empty node, and mentions that nest or have a gap.
CONLLU = """# newdoc id = a
# global.Entity = eid-etype-identity
# text = Ada Byron didn't, she said
1 Ada Ada PROPN NNP Number=Sing 3 nsubj 3:nsubj|4.1:nsubj Entity=(1-person-Ada%20L(2[1/2]-x)
2 Byron Byron PROPN NNP _ 1 flat 1:flat Entity=1)
3-4 didn't _ _ _ _ _ _ _ SpaceAfter=No
3 did do AUX VBD _ 0 root 0:root _
4 n't not PART RB _ 3 advmod 4.1:advmod _
4.1 go go VERB VB _ _ _ 3:xcomp Entity=(3-event)
5 , , PUNCT , _ 3 punct 3:punct _
6 she she PRON PRP _ 7 nsubj 7:nsubj Entity=(1-person-Ada%20L)
7 said say VERB VBD _ 3 parataxis 3:parataxis Entity=(2[2/2]-x)

"""
CONLLU = "".join(
    line if line.startswith("#") else line.replace(" ", "\t") for line in CONLLU.splitlines(True)
)
english = cache(partial(spacy.blank, "en"))


def head(name: str, n_lines: int = 3) -> str:
    """Return the first lines of a file in ``assets``."""
    return "".join((ASSETS / name).read_text("utf-8").splitlines(True)[:n_lines])


def as_examples(read: Callable[[Path], Iterable[Sample]]) -> Callable[[Path], object]:
    return lambda path: list(examples_of(english(), read(path), "spans"))


def treebanks(folder: Path) -> Iterator[Case]:
    def use(path: Path) -> None:
        for training in (True, False):
            list(Treebank(path, "utf-8", training)(english()))
        list(read_marked(path)), list(read_documents(path))

    # Only some passages are written as raw text, so it takes several sentences to reach that.
    yield from written(folder, use, a_conllu=CONLLU, b_conllu=CONLLU.replace("didn't", "ain't") * 4)
    yield from written(folder, as_examples(read_graphs), c_conllu=CONLLU)


def roles(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        as_examples(partial(read_roles, tokenizer=english().make_doc)),
        a_conllu=head("roles/sample.conllu", 18),
        a_jsonl=head("roles/train.jsonl", 2),
    )


def chains(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        as_examples(partial(read_chains, longest=20)),
        a_conllu=CONLLU,
        a_jsonl=head("coref/stories.jsonl", 2),
        b_jsonl='{"words":["Al","ran",".","He"],"sentences":[0,3],"clusters":[[[0,1],[3,4]]]}',
    )


def entities(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        lambda path: list(EntityCorpus(path, "utf-8", True)(english())),
        a_conll="-DOCSTART- O\n\n" + head("ner/history.conll", 12),
        a_iob2="# text = Ada ran.\n1\tAda\tB-PER\t-\n2\tran\tO\t-\n3\t.\tO\t-\n",
        a_csv='sentence,word,tag\n1,Ada,S-PER\n,",",O\n2,New,B-LOC\n,York,E-LOC\n',
        a_jsonl=head("relations/companies.jsonl", 1) + '{"text":"to Oslo","label":[[3,7,"c"]]}\n'
        '{"text":"to Oslo","tokens":["to","Oslo"],"tags":["O","B-c"]}',
    )


def relations(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        as_examples(read_samples),
        a_jsonl=head("relations/companies.jsonl", 2),
        b_jsonl='{"words":["Al","met","Bo"],"sentences":[0],"relations":[[0,2,"met"]]}\n'
        '{"text":"a b","head":{"start":0,"end":1},"child":{"start":2,"end":3},"label":"x"}',
        a_txt='1\t"A <e1>fire</e1> made <e2>smoke</e2>."\nCause-Effect(e1,e2)\nComment:\n\n'
        '2\t"<e1>Owls</e1> and <e2>mice</e2>"\nOther\n',
    )


def aspects(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        as_examples(read_with_variants),
        a_xml=head("aspects/sample.xml", 99),
        a_jsonl=head("aspects/train.jsonl", 2),
        b_jsonl='{"text":"Good tea, bad cake","aspect":"tea","polarity":"positive"}\n'
        '{"text":"Bad cake","aspects":[{"term":"cake","sentiment":"negative"}]}',
    )


def senses(folder: Path) -> Iterator[Case]:
    yield from written(folder, as_examples(read_senses), a_jsonl=head("senses/words.jsonl"))
    coarse = {
        "train.data.txt": "1\tthe bank closed\n2\ta river bank\n",
        "train.gold.txt": "0\n1\n",
        "classes_map.txt": '{"0": "institution", "1": "shore"}',
    }
    for name, text in coarse.items():
        (folder / name).write_text(text)
        yield Case(folder / name, as_examples(lambda path: read_senses(path.parent)))


def links(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        read_sources,
        a_csv=head("linker/entities.csv", 4),
        a_jsonl='{"id":"Q1","name":"Paris","aliases":["Lutetia"],"type":"place","count":3}',
    )
    yield from written(
        folder, as_examples(read_linked), b_jsonl=head("linker/linked.jsonl", 2), a_conllu=CONLLU
    )


def labelled_texts(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        lambda path: (data := read_labelled(path)).targets(data.learnable_labels()),
        a_csv=head("textcat/reviews.csv") + "Cold soup.,negative\n",
        b_csv="id,text,sport,money\n1,A late goal,1,0\n2,The club was sold,1,1\n3,Tax rose,0,1\n",
        a_tsv=head("textcat/zh.tsv", 2) + "差评\t不推荐。\n",
        a_jsonl=head("textcat/topics.jsonl", 1) + '{"text":"Tax","labels":{"money":1,"sport":0}}',
        a_txt="__label__a __label__b one\n__label__b two\n",
    )
    yield from written(
        folder,
        lambda path: list(read_documents(path)),
        c_csv=head("keywords/notes.csv"),
        c_jsonl='{"id":1,"text":"Owls hunt.","keywords":["owls"]}',
    )


def questions(folder: Path) -> Iterator[Case]:
    return written(
        folder,
        read_questions,
        a_json='{"data":[{"title":"Owls","paragraphs":[{"context":"Owls hunt mice.","qas":'
        '[{"question":"What?","answers":[{"text":"mice","answer_start":10}]}]}]}]}',
        a_jsonl='{"q":"Who?","context":"Al ran","answers":{"text":["Al"],"answer_start":[0]}}',
        a_csv="question,context,answers\nWho?,Al ran,\"{'text': array(['Al'], dtype=object)}\"\n",
    )


def sql_pairs(folder: Path) -> Iterator[Case]:
    database = Database(SHOP)
    return written(
        folder,
        lambda path: Notation.train(templates_of(read_pairs(path), database), database, "en"),
        a_csv=head("sql/questions.csv"),
        a_tsv="question\tsql\nTea under 3.5 in 2024\tSELECT p.name, count(*) AS n FROM product p "
        "WHERE lower(p.name) LIKE '%tea%' AND \"price\" IN (-1, 3.5) OR name > '2024-01-01' -- c\n",
        a_json='[{"sql":["SELECT price FROM product WHERE name = \\"n0\\" ;"],"variables":[{"name":'
        '"n0","example":"Pear"}],"sentences":[{"text":"price of n0","question-split":"train",'
        '"variables":{"n0":"Scone"}}]}]',
    )


def phrases(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        lambda path: Multiwords(read_phrases(path)).merge_many([text.split() for text in TEXTS]),
        a_txt="# c\nhunt mice\t3\nat_night\n生命 的\n",
        a_csv='phrase,count\nhunt mice,3\n"Café, 3",1\n',
        a_json='["hunt mice", "by day"]',
    )
    yield from written(folder, lambda p: list(read_marked(p)), b_txt=head("multiword/marked.txt"))


def analogies(folder: Path) -> Iterator[Case]:
    def use(path: Path) -> None:
        report = score_analogies(read_analogies(path), "abcdeA", range(6), np.tri(6))
        json.dumps(report.metrics, allow_nan=False)

    return written(folder, use, a_txt="# c\n: one\na b c d\nA,b,e,z\n: two\nb c d e\n")


def stored_texts(folder: Path) -> Iterator[Case]:
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("nlpext_keywords")
    pipe.initialize(nlp=nlp, data=ASSETS / "keywords/notes.csv", settings={"ngrams": 2})

    def weigh(path: Path) -> None:
        pipe.engine = Keywords.from_disk(path)
        docs = list(pipe.pipe(pipe.docs_of(nlp, TEXTS)))
        json.dumps([pipe.to_json(docs[0]), pipe.search(docs[0]), pipe.similarity(*docs[:2])])
        pipe.transform(docs).toarray()

    data = read_labelled(ASSETS / "textcat/topics.jsonl")
    # A language with no bundled vectors, which have a target of their own.
    classifier = TextClassifier.train(data.texts, data.labels, lang="xx", encoder=None)
    words = [text.split() for text in TEXTS]
    paths = saved(folder, pipe.engine, classifier, Multiwords(["at night"], {"hunt mice": 2.0}))
    yield Case(next(paths), weigh)
    yield Case(next(paths), lambda path: TextClassifier.from_disk(path).predict_many(TEXTS))
    yield Case(next(paths), lambda path: Multiwords.from_disk(path).merge_many(words))


def stored_sql(folder: Path) -> Iterator[Case]:
    pairs = read_pairs(ASSETS / "sql/questions.csv")
    model = SqlAnswerer.train(pairs, SHOP, copy_database=True, steps=150, width=32, networks=1)
    asked = [pair.question for pair in pairs[::12]]
    [path] = saved(folder, model)
    yield Case(path, lambda path: SqlAnswerer.from_disk(path).answer_many(asked, threshold=0))


def stored_linker(folder: Path) -> Iterator[Case]:
    table = read_entities([ASSETS / "linker/entities.csv"])
    names = [name for entity in table for name in (entity.name, entity.name.split()[-1])]

    def rank(path: Path) -> None:
        knowledge = Knowledge.from_disk(path)
        json.dumps(knowledge.rank([Occurrence(name, "owls") for name in names]))
        list(map(knowledge.commonest, names))

    paths = saved(folder, Knowledge.build(table, [], tiny_encoder(folder)), NameList.of(names))
    yield Case(next(paths), rank)
    yield Case(next(paths), lambda p: list(NameList.from_disk(p).find(" ".join(names).split())))


TARGETS: dict[str, Callable[[Path], Iterator[Case]]] = {
    target.__name__: target
    for target in (
        *(treebanks, roles, chains, entities, relations, aspects, senses, links, labelled_texts),
        *(questions, sql_pairs, phrases, analogies, stored_texts, stored_sql, stored_linker),
    )
}
