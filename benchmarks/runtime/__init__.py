"""The 8-bit encoders beside ``transformers`` in float32, on one thread.

    python -m benchmarks runtime

The peer gets batches of 32 texts that were sorted by length, which is its best case.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from spacy_nlpext.formats.files import read_jsonl
from spacy_nlpext.layers import pretrained
from spacy_nlpext.layers.encoder import Encoder
from spacy_nlpext.ner.formats import read_passages

from ..harness import CORPORA, Row, command_cost, compare

PEER = "transformers"
NAMES = (pretrained.ENGLISH, pretrained.MULTILINGUAL, "FacebookAI/roberta-base")
OUR_FIRST_ANSWER = """
import sys
from spacy_nlpext.layers.encoder import Encoder
Encoder.from_disk(sys.argv[1]).embed_many(["play some jazz"])
"""
THEIR_FIRST_ANSWER = """
import sys
from transformers import AutoModel, AutoTokenizer
inputs = AutoTokenizer.from_pretrained(sys.argv[1])("play some jazz", return_tensors="pt")
AutoModel.from_pretrained(sys.argv[1])(**inputs)
"""


def model_rows(name: str, texts: dict[str, list[str]]) -> list[Row]:
    """Time one model on each kind of text, and from a cold process; compare its size."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    with pretrained.opened(name, "encoder") as folder:
        tokenizer = AutoTokenizer.from_pretrained(folder)
    module, encoder = AutoModel.from_pretrained(folder), Encoder.load(name)

    @torch.inference_mode()
    def theirs(batches: list[list[str]]) -> None:
        for batch in batches:
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            (module(**inputs)[0] * inputs.attention_mask[..., None]).sum(1)

    def ours(batches: list[list[str]]) -> None:
        for batch in batches:
            encoder.embed_many(batch)

    short, rows = name.partition("/")[2], []
    for kind, listed in texts.items():
        listed = listed[:: 1 if encoder.width < 768 else 4]
        by_length = sorted(listed, key=lambda text: len(encoder.tokenize(text).ids))
        batched = [by_length[start : start + 32] for start in range(0, len(listed), 32)]
        singles = [[text] for text in listed[:: 1 + len(listed) // 32]]
        for how, mine, other in (("singly", singles, singles), ("batched", [listed], batched)):
            runs = partial(ours, mine), PEER, partial(theirs, other)
            amount = {"amount": sum(map(len, mine)), "unit": "texts"}
            rows.append(compare(f"{short}: {kind}, {how}", *runs, repeats=2, target=2, **amount))
    with tempfile.TemporaryDirectory() as scratch:
        encoder.to_disk(saved := Path(scratch, "encoder.nlpext"))
        files = folder / "model.safetensors", folder / "tokenizer.json"
        sizes = saved.stat().st_size / 1e6, sum(file.stat().st_size for file in files) / 1e6
        first = command_cost(sys.executable, "-c", OUR_FIRST_ANSWER, saved)[0]
    their_first = command_cost(sys.executable, "-c", THEIR_FIRST_ANSWER, folder)[0]
    return [
        *rows,
        Row(f"{short}: on disk", PEER, *sizes, target=4, measure="MB"),
        Row(f"{short}: first answer", PEER, first, their_first, target=3),
    ]


def rows() -> list[Row]:
    """Compare each model on short commands, and on paragraphs of about 100 pieces."""
    commands = [record["text"] for _, record in read_jsonl(CORPORA / "massive/en-US.dev.jsonl.gz")]
    text = " ".join(p.text for p in read_passages(CORPORA / "uner_ewt/en_ewt-ud-dev.iob2.gz"))
    paragraphs = [text[start : start + 400] for start in range(0, 400 * 32, 400)]
    texts = {"commands": commands[:256], "paragraphs": paragraphs}
    return [row for name in NAMES for row in model_rows(name, texts)]
