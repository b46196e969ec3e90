"""``en_nlpext_sm`` beside ``en_core_web_sm``: speed, loading and memory, where torch is absent.

The peer is conda-forge's ``spacy-model-en_core_web_sm``. The text is paragraphs of EWT's test set.
"""

import json
import subprocess
import sys

from spacy_nlpext.formats.conllu import read_documents
from spacy_nlpext.tagger.task import text_of

from .harness import CORPORA, Row

OURS, PEER = "en_nlpext_sm", "en_core_web_sm"
#: The components that do not listen to the encoder.
OTHERS = [f"nlpext_{n}" for n in ("subwords", "ngram", "pcfg", "dates", "keywords", "events")]
_MEANING = ["nlpext_roles", "nlpext_coref", "nlpext_sentiment"]
_MEASURE = """
import json, resource, sys, time
sys.modules["torch"] = None
import spacy

name, exclude, texts = json.load(sys.stdin)
start = time.process_time()
nlp = spacy.load(name, exclude=exclude)
loaded = time.process_time()
nlp("Ann sold the boat on Monday.")
ready = time.process_time()
n_words = sum(map(len, nlp.pipe(texts)))
spent = time.process_time() - ready
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"load": loaded - start, "spent": spent, "words": n_words, "peak": peak}))
"""


def _measure(name: str, exclude: list[str], texts: list[str]) -> dict[str, float]:
    job = json.dumps([name, exclude, texts])
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE], input=job, capture_output=True, text=True
    )
    if done.returncode:
        raise OSError(done.stderr)
    return json.loads(done.stdout)


def rows() -> list[Row]:
    documents = list(read_documents(CORPORA / "ud_english_ewt/en_ewt-ud-test.conllu.gz"))[::3]
    texts = [paragraph for document in documents for paragraph in text_of(document).split("\n\n")]
    peer = _measure(PEER, [], texts)
    whole, heads, three = (_measure(OURS, e, texts) for e in ([], OTHERS, OTHERS + _MEANING))

    def speed(name: str, ours: dict[str, float], target: float | None = None) -> Row:
        return Row(name, PEER, ours["spent"], peer["spent"], target, ours["words"], "words")

    return [
        speed("all the heads", heads, 0.4),
        speed("only the peer's layers", three),
        speed("every component", whole),
        Row("loading", PEER, whole["load"], peer["load"]),
        Row("loading only the heads", PEER, heads["load"], peer["load"]),
        Row("peak memory", PEER, whole["peak"], peer["peak"], measure="MB"),
    ]
