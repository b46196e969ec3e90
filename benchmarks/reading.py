"""The reader, beside a loop over ``transformers`` with the same model and the passage given."""

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.harness import CORPORA, Row, compare, print_rows
from spacy_nlpext.responder.entries import Question
from spacy_nlpext.responder.model import Responder
from spacy_nlpext.responder.reading.squad import read_squad
from spacy_nlpext.responder.reading.stage import DEFAULT_READER


def rows() -> list[Row]:
    torch.set_num_threads(1)
    passages, questions = read_squad(CORPORA / "xquad/xquad.en.json.gz")
    questions = questions[::30]
    responder = Responder.from_entries(passages, reader=True)
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_READER)
    network = AutoModelForQuestionAnswering.from_pretrained(DEFAULT_READER)

    @torch.inference_mode()
    def loop() -> None:
        for question, _, passage in questions:
            inputs = tokenizer(question, passage, truncation="only_second", return_tensors="pt")
            output = network(**inputs)
            start, end = output.start_logits.argmax(), output.end_logits.argmax()
            tokenizer.decode(inputs.input_ids[0, start : end + 1])

    given = [Question(asked.question, passage=asked.passage) for asked in questions]
    responder.respond("Warm up?")
    work = {
        "Passage given": lambda: responder.respond_many(given),
        "All 240 passages, one question at a time": lambda: [
            responder.respond(asked.question) for asked in questions
        ],
    }
    size = {"amount": len(questions), "unit": "questions"}
    peer = "transformers, passage given"
    return [compare(name, ours, peer, loop, repeats=1, **size) for name, ours in work.items()]


if __name__ == "__main__":
    print_rows(rows())
