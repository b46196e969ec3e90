"""What `scripts.fuzz` damages: each target writes its samples, and says how to use them."""

import io
import json
import re
import shutil
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_nlpext import Assistant, Grammar, NgramModel, Nlu, Responder, Segmenter, SubwordModel
from spacy_nlpext.dialogue.model import Dialogue
from spacy_nlpext.formats.texts import read_texts
from spacy_nlpext.nlu.preparation import prepared
from spacy_nlpext.pcfg.treebank import read_treebank
from spacy_nlpext.responder.formats import read_entries
from spacy_nlpext.segmenter.corpus import read_sentences
from spacy_nlpext.subwords.vectors import StaticVectors
from spacy_nlpext.text.dates.reader import DateReader
from spacy_nlpext.text.sentences import split_sentences

ROOT = Path(__file__).parents[2]
CORPUS = [
    "owls hunt mice at night",
    "cats hunt birds by day",
    "Café, 3.75!",
    "研究 生命 的 起源",
] * 2
TEXTS = [*CORPUS[:4], "", " <s> \0\ud800 𩽾", "帮我订一张明天去北京的机票", "天空为什么是蓝色的？"]
TREES = "( (S (NP-SBJ (DT a) (-NONE- *)) (VP (VB b))) )\n(ROOT (S (NN a)\n (VP (VB b) (NN c))))\n"
RULES = "%start S\nS -> A B [0.5] | 'a' S [0.25] | [0.25]\nA -> 'a' [0.5] | S [0.5] # c\nB -> \"b\""
TALK = [
    "帮我订一张明天去北京的机票",
    "上海",
    "不对，是后天",
    "好的",
    "Book a flight to Oslo",
    "yes",
]


class Case(NamedTuple):
    """A sample file, and a function that reads it and uses the result."""

    path: Path
    use: Callable[[Path], object]


def written(folder: Path, use: Callable[[Path], object], **samples: str) -> Iterator[Case]:
    """Yield a case for each keyword, which is a file's name with ``_`` for its dot."""
    for name, text in samples.items():
        path = folder / name.replace("_", ".")
        path.write_text(text, "utf-8")
        yield Case(path, use)


def released(folder: Path, name: str) -> Path:
    """Return a model out of the oldest pipeline that the tests keep."""
    with tarfile.open(min((ROOT / "tests/stored").glob("*.tar.xz"))) as archive:
        archive.extractall(folder, filter="data")
    return next((folder / "pipeline" / name).glob("*.nlpext"))


def saved(folder: Path, *models) -> Iterator[Path]:
    for number, model in enumerate(models):
        model.to_disk(path := folder / f"{number}.nlpext")
        yield path


def use_ngram(path: Path) -> None:
    model = NgramModel.from_file(path)
    model.full_scores_many(TEXTS), model.score(TEXTS[0]), model.vocab
    model.next_words("owls", None), model.sample("cats", seed=0, max_words=5)
    NgramModel.mix([model, model.quantize(4)], [0.5, 0.5]).to_arpa(path.with_name("out"))


def use_grammar(path: Path) -> None:
    grammar = Grammar.from_file(path)
    for words in (["a", "b"], ["他", "喜欢", "象棋"]):
        assert all(tree.leaves() == words for tree in grammar.parse_k_best(words, 3))
        grammar.sentence_log_prob(words)
    if path.stat().st_size < 50_000:
        grammar.check(), grammar.sample(0), Grammar.from_text(grammar.to_text())


def use_trees(path: Path) -> None:
    grammar = Grammar.train(read_treebank(path), method="parent", lexicalize=True)
    assert grammar.parse(["a", "b", "z"]).leaves() == ["a", "b", "z"]
    Grammar.from_text(Grammar.from_bytes(grammar.to_bytes()).to_text())


def use_subwords(path: Path) -> None:
    model = SubwordModel.from_file(path)
    model.decode_many(model.encode_many(TEXTS, add_special=True, allow_special=True))
    model.pieces_many(TEXTS), model.offsets(TEXTS[2]), model.merges, model.batch(TEXTS, TEXTS)
    SubwordModel.from_bytes(model.to_bytes())


def use_segmenter(segmenter: Segmenter) -> None:
    for mode in (segmenter.mode, "bidirectional", "unigram"):
        segmenter.mode = mode
        assert ["".join(words) for words in segmenter.cut_many(TEXTS)] == TEXTS
    segmenter.search_many(TEXTS), segmenter.lattice(TEXTS[-1]), segmenter.to_bytes()
    if segmenter.tagger is not None:
        segmenter.adapt([["他", "喜欢", "象棋"]], epochs=1).cut(TEXTS[-1])


def use_dates(path: Path) -> None:
    reader, text = DateReader("2028-02-29T23:59", "America/New_York"), path.read_text("utf-8")
    for mention in reader.find(text):
        assert text[mention.start : mention.end] == mention.text
        json.dumps([mention, reader.normalize(mention.text)], allow_nan=False)


def use_sentences(path: Path) -> None:
    text = path.read_text("utf-8")
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def arpa(folder: Path) -> Iterator[Case]:
    for order in (1, 2, 4):
        NgramModel.train(CORPUS, order).to_arpa(path := folder / f"{order}.arpa")
        yield Case(path, use_ngram)


def tokenizer_json(folder: Path) -> Iterator[Case]:
    for kind in ("bpe", "char_bpe", "wordpiece", "unigram"):
        special = ["<s>", "</s>", "<pad>"]
        model = SubwordModel.train(CORPUS, 300, kind, exact_size=False, special_tokens=special)
        model.to_tokenizer_json(path := folder / f"{kind}.json")
        yield Case(path, use_subwords)


def sentencepiece(folder: Path) -> Iterator[Case]:
    from sentencepiece import SentencePieceTrainer

    (folder / "rules.tsv").write_text("41\t61\nFB01\t66 69\n65 301\tE9\n200B\t\n")
    for kind in ("bpe", "unigram"):
        SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS),
            model_writer=(file := io.BytesIO()),
            model_type=kind,
            vocab_size=60,
            hard_vocab_limit=False,
            user_defined_symbols=["owl"],
            normalization_rule_tsv=str(folder / "rules.tsv"),
            minloglevel=2,
        )
        (folder / f"{kind}.model").write_bytes(file.getvalue())
        yield Case(folder / f"{kind}.model", use_subwords)


def word_lists(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        lambda path: use_segmenter(Segmenter.from_file(path)),
        jieba_txt="北京 3 ns\n明天 5\nBlue Fox\n云计算 n\n",
        words_csv='word,freq\n北京,3\n"a,b",4\n',
    )
    yield from written(
        folder,
        read_sentences,
        tagged_txt="我/r 喜欢/v [北京/ns 大学/n]nt\n他/r 在/p\n",
        a_conllu="# text = a\n1-2\t我爱" + "\t_" * 8 + "\n1\t我\t_\tX\t_\t_\t2\tnsubj\t_\t_\n"
        "2\t爱\t_\t_\t_\tA=B\t0\troot\t0:root\tSpaceAfter=No\n2.1\tx" + "\t_" * 8 + "\n"
        "3\t你\t_\t_\t_\t_\t2\tobj\t_\t_\n\n",
    )
    yield from written(
        folder,
        use_subwords,
        vocab_txt="[PAD]\n[UNK]\n[CLS]\n[SEP]\nowl\n##s\nhunt\n研\n",
        codes="#version: 0.2\no w\now l\nowl s</w>\n",
    )


def tables(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        lambda path: prepared(path, "utf-8"),
        a_bio="# intent = go\nto\tO\nOslo\tB-city\n\n# text = a b\n1 a x O\n2 b x I-c\n\nh O\nh\n",
        a_tsv="go\tto Oslo\tO B-city\nhi\thello you\tO O\n",
        a_csv='text,intent,tags,domain\n"to Oslo",go,O B-city,d\nhi [x](y),greet,,\n',
        a_jsonl='{"text":"to Oslo","intent":"go","entities":[{"start":3,"end":7,"entity":"c"}]}',
    )
    yield from written(
        folder,
        read_entries,
        b_csv='question,answer,id,history,choices\n"How old?",Ten,1,a|b,x|y\nWho?,"Me, I",2,,\n',
        b_json='[{"question":"Age?","answer":"Ten","id":1,"history":["a"]},{"q":"Who","a":"I"}]',
        b_yml="categories:\n- x\nconversations:\n- - How old?\n  - Ten\n- - a\n  - b\n  - c\n",
    )
    yield from written(folder, lambda path: list(read_texts(path)), c_jsonl='{"text":"a\\nb"}\n')


def rasa(folder: Path) -> Iterator[Case]:
    yield from written(
        folder,
        lambda path: prepared(path, "utf-8"),
        a_yml="nlu:\n- intent: go\n  metadata: {domain: x}\n  examples: |\n    - to [Oslo](c:O)\n"
        '    - [a]{"entity":"b","value":1,"role":"r"} [x][{"entity":"c"}]\n- intent: b\n'
        "  examples:\n  - text: hi\n- synonym: s\n  examples: |\n    - t\n- regex: c\n"
        "  examples: |\n    - \\d{2}\n- lookup: c\n  examples: |\n    - Rome\n",
        a_json='{"rasa_nlu_data":{"common_examples":[{"text":"to Oslo","intent":"go","entities":'
        '[[3,7,"c"]]}],"entity_synonyms":[{"value":"O","synonyms":["Oslo"]}],"regex_features":'
        '[{"name":"c","pattern":"x"}],"lookup_tables":[{"name":"c","elements":["R"]}]}}',
    )


def stories(folder: Path) -> Iterator[Case]:
    project = shutil.copytree(ROOT / "assets/assistant/zh", folder / "project")
    (project / "data/nlu.yml").write_text("nlu:\n- intent: greet\n  examples: |\n    - 你好\n")
    nlu = Nlu.from_disk(released(folder, "nlpext_nlu"))

    def use(_: Path) -> None:
        assistant = Assistant(Dialogue.from_bytes(Dialogue.train(project).to_bytes()), nlu)
        json.dumps([assistant.respond(text) for text in TALK])

    for name in ("domain.yml", "data/rules.yml", "data/stories.yml"):
        yield Case(project / name, use)


def dates(folder: Path) -> Iterator[Case]:
    """The phrases of the tests and of the manual, a few to a file."""
    sources = [*(ROOT / "tests").rglob("test_dates*.py"), ROOT / "docs/components/dates.md"]
    sources += (ROOT / "tests").glob("**/dates/*.py")
    phrases = re.findall(r'\("([^"\\]{3,60})"', "".join(p.read_text("utf-8") for p in sources))
    samples = {f"{i}_txt": " ".join(phrases[i : i + 3]) for i in range(0, len(phrases), 3)}
    return written(folder, use_dates, **samples)


def stored_models(folder: Path) -> Iterator[Case]:
    yield Case(released(folder, "tokenizer"), lambda p: use_segmenter(Segmenter.from_disk(p)))
    yield Case(released(folder, "nlpext_subwords"), use_subwords)
    yield Case(released(folder, "nlpext_ngram"), use_ngram)
    yield Case(released(folder, "nlpext_pcfg"), use_grammar)
    counted = Grammar.train(TREES.split("\n", 1), method="parent", lexicalize=True)
    for path in saved(folder, Grammar.from_text(RULES), counted):
        yield Case(path, use_grammar)


def stored_assistant(folder: Path) -> Iterator[Case]:
    nlu = Nlu.from_disk(path := released(folder, "nlpext_nlu"))
    yield Case(path, lambda path: json.dumps(Nlu.from_disk(path).parse_many(TEXTS, threshold=0)))

    def talk(path: Path) -> None:
        assistant = Assistant(Dialogue.from_disk(path), nlu)
        json.dumps([assistant.respond(text) for text in TALK])

    yield Case(released(folder, "nlpext_dialogue"), talk)
    for name in ("nlpext_responder", "generator"):
        yield Case(released(folder, name), lambda p: Responder.from_disk(p).respond_many(TEXTS))


def tiny_encoder(folder: Path):
    import transformers

    from spacy_nlpext.layers.encoder import Encoder

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "owl", "##s", "hunt"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=4,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=4,
        max_position_embeddings=16,
    )
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(folder)
    return Encoder.load(folder)


def stored_vectors(folder: Path) -> Iterator[Case]:
    pieces = SubwordModel.train(CORPUS, 60, "wordpiece", exact_size=False)
    models = StaticVectors.quantize(pieces, np.ones((len(pieces), 4))), tiny_encoder(folder)
    for model, path in zip(models, saved(folder, *models), strict=True):
        yield Case(path, lambda path, model=model: model.from_disk(path).embed_many(TEXTS))


TARGETS: dict[str, Callable[[Path], Iterator[Case]]] = {
    "stored_models": stored_models,
    "stored_assistant": stored_assistant,
    "stored_vectors": stored_vectors,
    "arpa": arpa,
    "stories": stories,
    "rules": lambda folder: written(folder, use_grammar, a_pcfg=RULES),
    "trees": lambda folder: written(folder, use_trees, a_ptb=TREES),
    "tokenizer_json": tokenizer_json,
    "sentencepiece": sentencepiece,
    "word_lists": word_lists,
    "tables": tables,
    "rasa": rasa,
    "dates": dates,
    "sentences": lambda folder: written(
        folder,
        use_sentences,
        a_txt='Mr. J. Li said "Go." (He went!) 1. The U.S. won... [1] No?\n\n- 他说：“好。”走吧！',
    ),
}
