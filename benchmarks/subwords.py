"""Subwords beside tiktoken, tokenizers, SentencePiece and gigatoken, on ELTeC.

    python -m benchmarks.subwords [encoding] [recent] [other_text] [loading] [short] [docs] ...

tokenizers 1.0.1 cannot be installed beside 0.23, which alone has offsets and trainers.
``make bench`` puts it and gigatoken in a folder, and names that in ``NLPEXT_PEERS``.
``recent`` takes o200k from tiktoken's cache or downloads it, and Llama 3's ``tokenizer.model``
from the path in ``NLPEXT_LLAMA3``. "Cold" is the first pass of a freshly loaded model; loading is
not timed.
"""

import gc
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import tiktoken
import tokenizers
from huggingface_hub import hf_hub_download

from spacy_nlpext import NlpextError, SubwordModel
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.subwords.patterns import published

from .harness import CORPORA, Row, compare, print_rows, seconds

GPT2, BERT, T5 = "openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"
Loader = Callable[[], Callable[[list[str]], Any]]


@cache
def lines(name: str = "eltec_eng/test.txt.xz") -> list[str]:
    return list(read_lines(CORPORA / name))


@cache
def hub(repository: str, name: str = "tokenizer.json") -> str:
    return hf_hub_download(repository, name)


@cache
def side_peer(name: str) -> Any:
    """Import a peer from ``NLPEXT_PEERS`` without displacing the installed one, or give None."""
    folder = os.environ.get("NLPEXT_PEERS", "")
    if not (Path(folder) / name).is_dir():
        print(f"{name} is not in NLPEXT_PEERS: its rows are left out", file=sys.stderr)
        return None
    installed = {key: sys.modules.pop(key) for key in [*sys.modules] if key.split(".")[0] == name}
    sys.path.insert(0, folder)
    module = import_module(name)
    sys.path.append(sys.path.pop(0))
    sys.modules.update(installed)
    return module


@cache
def gpt2_in_tiktoken() -> tiktoken.Encoding:
    ranks = {piece: i for i, piece in enumerate(ours(GPT2).piece_bytes[:-1])}
    pattern = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
    return tiktoken.Encoding("gpt2", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def ours(repository: str, name: str = "tokenizer.json") -> SubwordModel:
    return SubwordModel.from_file(hub(repository, name))


def compiled(repository: str) -> Any:
    return side_peer("tokenizers").Tokenizer.from_file(hub(repository)).compile()


def cold_and_warm(
    name: str, mine: Loader, peer_name: str, peer: Loader, target: float | None, texts: list[str]
) -> Iterator[Row]:
    """Time two passes of each, freshly loaded, in turns, and keep the best of five."""
    times = np.empty((5, 2, 2))
    for turn in times:
        for spent, load in zip(turn, (mine, peer), strict=True):
            work = partial(load(), texts)
            gc.collect()
            spent[:] = seconds(work), seconds(work)
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    for state, best in zip(("cold", "warm"), times.min(axis=0).T, strict=True):
        yield Row(f"{name}, {state}", peer_name, *best, target, megabytes, "MB")


def against_tokenizers(
    name: str, repository: str, target: float | None, texts: list[str]
) -> Iterator[Row]:
    """Compare arrays with the peer's own result objects, and lists with lists."""
    if side_peer("tokenizers") is None:
        return

    def objects() -> Callable[..., Any]:
        return partial(compiled(repository).encode_batch, add_special_tokens=False)

    def lists() -> Callable[..., Any]:
        encode = objects()
        return lambda texts: [row.ids for row in encode(texts)]

    assert ours(repository).encode_many(texts, allow_special=True) == lists()(texts)
    for form, method, peer in [("arrays", "encode_flat", objects), ("lists", "encode_many", lists)]:
        mine = lambda method=method: getattr(ours(repository), method)  # noqa: E731
        yield from cold_and_warm(f"{name}, {form}", mine, "tokenizers 1.0.1", peer, target, texts)


def encoding() -> Iterator[Row]:
    texts = lines()
    yield from against_tokenizers("GPT-2", GPT2, 1, texts)
    yield from against_tokenizers("WordPiece", BERT, 2, texts)
    yield from against_tokenizers("T5", T5, None, texts)
    encode = gpt2_in_tiktoken().encode_ordinary
    peer: Loader = lambda: lambda texts: list(map(encode, texts))  # noqa: E731
    yield from cold_and_warm(
        "GPT-2, lists", lambda: ours(GPT2).encode_many, "tiktoken", peer, 8, texts
    )
    if gigatoken := side_peer("gigatoken"):
        peer = lambda: partial(gigatoken.Tokenizer(hub(GPT2)).encode_batch, parallel=False)  # noqa: E731
        yield from cold_and_warm(
            "GPT-2, arrays", lambda: ours(GPT2).encode_flat, "gigatoken", peer, None, texts
        )
    processor = sentencepiece.SentencePieceProcessor(hub(T5, "spiece.model"))
    peer = lambda: partial(processor.encode, num_threads=1)  # noqa: E731
    mine = lambda: ours(T5, "spiece.model").encode_many  # noqa: E731
    assert mine()(texts) == peer()(texts)
    yield from cold_and_warm("T5's .model, lists", mine, "SentencePiece", peer, 2, texts)


def recent() -> Iterator[Row]:
    """Larger vocabularies, with other patterns."""
    llama = os.environ.get("NLPEXT_LLAMA3", "llama3/tokenizer.model")
    for name, source, pattern in [
        ("o200k", "o200k_base", published.O200K),
        ("Llama 3", llama, published.GPT4),
    ]:
        try:
            model = SubwordModel.from_file(source)
        except NlpextError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
            continue
        ranks = {
            piece: i for i, piece in enumerate(model.piece_bytes[: min(model.special_ids)]) if piece
        }
        encode = tiktoken.Encoding(
            name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
        ).encode_ordinary
        assert model.encode_many(lines()) == list(map(encode, lines()))
        yield from cold_and_warm(
            f"{name}, lists",
            lambda spec=model.spec: SubwordModel(spec).encode_many,
            "tiktoken",
            lambda encode=encode: lambda texts: list(map(encode, texts)),
            6,
            lines(),
        )


def other_text() -> Iterator[Row]:
    chinese = [line.replace(" ", "") for line in lines("sighan2005/msr_test_gold.utf8.gz")]
    yield from against_tokenizers("GPT-2 on Chinese", GPT2, 1.5, chinese)
    yield from against_tokenizers("WordPiece on Chinese", BERT, None, chinese)
    yield from against_tokenizers(
        "GPT-2 on German", GPT2, None, lines("multi30k/train.lc.norm.tok.de.gz")
    )
    yield from against_tokenizers("GPT-2 on one long text", GPT2, None, ["\n\n".join(lines())])


def loading() -> Iterator[Row]:
    for name, repository in [("GPT-2", GPT2), ("T5", T5)] if side_peer("tokenizers") else []:
        mine, peer = partial(ours, repository), partial(compiled, repository)
        yield compare(f"Loading {name}", mine, "tokenizers 1.0.1", peer)


def short() -> Iterator[Row]:
    """One call for each sentence of web text."""
    marked = lines("ud_english_ewt/en_ewt-ud-test.conllu.gz")
    texts = [line.removeprefix("# text = ") for line in marked if line.startswith("# text = ")]

    def each(encode: Callable[[str], Any]) -> Callable[..., Any]:
        return lambda texts: list(map(encode, texts))

    peer = each(gpt2_in_tiktoken().encode_ordinary)
    for name, sample in [("a sentence", texts), ("a word", [text.split()[0] for text in texts])]:
        mine = lambda: each(ours(GPT2).encode)  # noqa: E731
        for row in cold_and_warm(
            f"GPT-2, {name} a call", mine, "tiktoken", lambda: peer, 1, sample
        ):
            yield Row(
                row.name,
                row.peer,
                row.our_seconds,
                row.peer_seconds,
                1,
                len(sample) / 1e3,
                "k calls",
            )


def docs() -> Iterator[Row]:
    """From Docs to each token's range of pieces."""
    import spacy

    nlp = spacy.blank("en")
    texts, tokenized = lines(), list(nlp.pipe(lines()))

    def mine() -> Callable[..., Any]:
        pipe = nlp.create_pipe("nlpext_subwords")
        pipe.engine = ours(GPT2)
        return lambda _: list(pipe.pipe(tokenized, batch_size=nlp.batch_size))

    def peer() -> Callable[..., Any]:
        tokenizer = tokenizers.Tokenizer.from_file(hub(GPT2))

        def aligned(_: list[str]) -> None:
            for doc, row in zip(
                tokenized, tokenizer.encode_batch([doc.text for doc in tokenized]), strict=True
            ):
                ends = np.array([end for _, end in row.offsets], np.uint64)
                doc.user_data["pieces"] = row.ids, ends.searchsorted(doc.to_array("IDX"), "right")

        return aligned

    millions = sum(map(len, tokenized)) / 1e6
    for row in cold_and_warm("Aligned to Docs", mine, "tokenizers 0.23", peer, 20, texts):
        yield Row(row.name, row.peer, row.our_seconds, row.peer_seconds, 20, millions, "M tokens")


def training() -> Iterator[Row]:
    """From a plain file to 32,000 pieces. SentencePiece skips its lines of over 4,192 bytes."""
    n_words = sum(len(line.split()) for line in lines())
    with tempfile.TemporaryDirectory() as folder:
        corpus, prefix = Path(folder, "train.txt"), f"{folder}/model"
        corpus.write_text("\n".join(lines("eltec_eng/train.txt.xz")), "utf-8")
        for algorithm, target in [("bpe", 3), ("unigram", 2)]:
            SubwordModel.train(lines()[:99], 999, algorithm, exact_size=False)  # loads the kernels

            def mine(algorithm: str = algorithm) -> None:
                SubwordModel.train(read_lines(corpus), 32_000, algorithm).to_disk(prefix)

            peer = partial(
                sentencepiece.SentencePieceTrainer.train,
                input=corpus,
                model_prefix=prefix,
                model_type=algorithm,
                vocab_size=32_000,
                num_threads=1,
                minloglevel=2,
            )
            name = f"Training 32k {algorithm}"
            yield compare(name, mine, "SentencePiece", peer, repeats=1, target=target)
            for who, path in [("ours", prefix), ("SentencePiece", f"{prefix}.model")]:
                n_pieces = len(SubwordModel.from_file(path).encode_flat(lines()).ids)
                print(f"{name}, pieces per word: {who} {n_pieces / n_words:.4f}")
            if algorithm == "bpe" and (gigatoken := side_peer("gigatoken")):
                yield compare(
                    name,
                    mine,
                    "gigatoken",
                    partial(gigatoken.train_bpe, corpus, 32_000, []),
                    repeats=2,
                )


JOBS = {job.__name__: job for job in (encoding, recent, other_text, loading, short, docs, training)}


def rows(*names: str) -> list[Row]:
    SubwordModel.default().encode("The first call loads the kernels.")
    return [row for name in names or JOBS for row in JOBS[name]()]


if __name__ == "__main__":
    print_rows(rows(*sys.argv[1:]))
