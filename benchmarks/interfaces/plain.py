"""A peer in the plainest glue: a spaCy component, a script and a FastAPI route.

python -m benchmarks.interfaces.plain annotate PIPELINE FILE
python -m benchmarks.interfaces.plain serve PIPELINE --port N
"""

import json
import pickle
import socket
import sys
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.util import minibatch


@Language.factory("glued_peer")
class Glued:
    """Keeps on each Doc what a pickled function gives for a list of Docs."""

    def __init__(self, nlp, name, path):
        self.function = pickle.loads(Path(path).read_bytes())

    def __call__(self, doc):
        return next(self.pipe([doc]))

    def pipe(self, stream, batch_size=256):
        for docs in minibatch(stream, batch_size):
            for doc, result in zip(docs, self.function(docs), strict=True):
                doc.user_data["result"] = result
                yield doc


def to_json(text, doc):
    record = {"text": text, "tokens": [token.text for token in doc], **doc.user_data}
    if doc.has_annotation("DEP"):
        record["words"] = [[t.tag_, t.pos_, t.lemma_, t.dep_, t.head.i] for t in doc]
    if doc.has_annotation("SENT_START"):
        record["sentences"] = [[span.start_char, span.end_char] for span in doc.sents]
    record["entities"] = [[span.start_char, span.end_char, span.label_] for span in doc.ents]
    return json.dumps(record, default=str)


def annotate(nlp, path):
    texts = Path(path).read_text("utf-8").split("\n")
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        print(to_json(text, doc))


def serve(nlp, option, port):
    import uvicorn
    from fastapi import FastAPI, Response

    app = FastAPI()

    @app.post("/annotate")
    def one(body: dict):
        return Response(to_json(body["text"], nlp(body["text"])))

    @app.post("/annotate/batch")
    def many(body: dict):
        return Response(f"[{','.join(map(to_json, body['texts'], nlp.pipe(body['texts'])))}]")

    listening = socket.create_server(("127.0.0.1", int(port)))
    print(f"Serving at http://127.0.0.1:{listening.getsockname()[1]}/", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listening])


if __name__ == "__main__":
    {"annotate": annotate, "serve": serve}[sys.argv[1]](spacy.load(sys.argv[2]), *sys.argv[3:])
