"""Each feature's peer. A builder takes our pipe and a scratch folder, and returns a spaCy
pipeline, or a function of a list of texts or Docs that can be pickled."""

import logging
import subprocess
from functools import cache, partial
from itertools import pairwise

import spacy

from spacy_nlpext.formats.files import read_lines

from ..harness import CORPORA


def _texts(items):
    return [item if isinstance(item, str) else item.text for item in items]


def _words(docs):
    return [[token.lower_ for token in doc] for doc in docs]


def jieba(pipe, folder):
    logging.getLogger("jieba").disabled = True
    return spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})


def cut_with_jieba(texts):
    from jieba import lcut

    return [lcut(text) for text in texts]


def sentencizer(pipe, folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp


def small_english(pipe, folder):
    return spacy.load("en_core_web_sm")


def small_chinese(pipe, folder):
    return spacy.load("zh_core_web_sm")


def small_tagger(pipe, folder):
    return spacy.load("en_core_web_sm", exclude=["ner", "senter"])


def small_ner(pipe, folder):
    others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    return spacy.load("en_core_web_sm", exclude=others)


def tokenizers(pipe, folder):
    from tokenizers import Tokenizer

    pipe.engine.to_tokenizer_json(folder / "tokenizer.json")
    return partial(_encode, Tokenizer.from_file(str(folder / "tokenizer.json")))


def _encode(tokenizer, items):
    return [encoding.ids for encoding in tokenizer.encode_batch(_texts(items))]


def kenlm(pipe, folder):
    from kenlm import Model

    pipe.engine.to_arpa(folder / "arpa")
    subprocess.run(["build_binary", "arpa", "binary"], cwd=folder, check=True, capture_output=True)
    return partial(_score, Model(str(folder / "binary")))


def _score(model, items):
    lines = [item if isinstance(item, str) else " ".join(t.text for t in item) for item in items]
    return [[score for score, _, _ in model.full_scores(line)] for line in lines]


def tfidf_crf(pipe, folder):
    from ..nlu.corpora import splits
    from ..nlu.peers import TfidfCrf

    return partial(_parse, TfidfCrf(splits("snips")[0]))


def _parse(model, items):
    return model.parse_many(_texts(items))


def nearest_question(pipe, folder):
    from sklearn.feature_extraction.text import TfidfVectorizer

    questions = [entry.question for entry in pipe.engine.entries]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return partial(_nearest, vectorizer, vectorizer.fit_transform(questions).T.tocsr())


def _nearest(vectorizer, entries, items):
    return (vectorizer.transform(_texts(items)) @ entries).toarray().argmax(1).tolist()


def recognizers(pipe, folder):
    return _find_dates


@cache
def _date_model():
    from recognizers_date_time import DateTimeRecognizer

    return DateTimeRecognizer("en-us").get_datetime_model()


def _find_dates(items):
    return [[found.resolution for found in _date_model().parse(text)] for text in _texts(items)]


def pystemmer(pipe, folder):
    return _stem


def _stem(docs):
    from Stemmer import Stemmer

    return list(map(Stemmer("english").stemWords, _words(docs)))


def phrase_matcher(pipe, folder):
    from gensim.models.phrases import Phrases
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    lines = read_lines(CORPORA / "wikitext2/wiki.valid.tokens.gz")
    learned = Phrases((line.lower().split() for line in lines), delimiter=" ").export_phrases()
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("phrase", list(nlp.pipe(learned)))
    return partial(_merge, matcher)


def _merge(matcher, docs):
    for doc in docs:
        with doc.retokenize() as retokenizer:
            for span in spacy.util.filter_spans(doc[a:b] for _, a, b in matcher(doc)):
                retokenizer.merge(span)
    return [None] * len(docs)


def top_terms(pipe, folder):
    from sklearn.feature_extraction.text import TfidfVectorizer

    lines = read_lines(CORPORA / "wikitext2/wiki.valid.tokens.gz")
    vectorizer = TfidfVectorizer(analyzer=list).fit(line.lower().split() for line in lines)
    return partial(_top_terms, vectorizer, vectorizer.get_feature_names_out())


def _top_terms(vectorizer, terms, docs):
    weights = vectorizer.transform(_words(docs))
    rows = (slice(*pair) for pair in pairwise(weights.indptr))
    return [terms[weights.indices[r][weights.data[r].argsort()[:-11:-1]]].tolist() for r in rows]


def linear_classifier(pipe, folder):
    from ..textcat import make_peer

    files = sorted((CORPORA / "uci_sentiment").glob("*.gz"))
    rows = [line.rsplit("\t", 1) for file in files for line in read_lines(file)]
    return partial(_classify, make_peer().fit(*zip(*rows, strict=True)))


def _classify(model, items):
    return model.decision_function(_texts(items)).tolist()
