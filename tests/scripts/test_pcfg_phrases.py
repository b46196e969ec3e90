import random

import pytest

from scripts.bundle.pcfg_phrases import to_phrases
from spacy_nlpext.formats.conllu import read_sentences


def convert(tmp_path, rows):
    path = tmp_path / "one.conllu"
    lines = (
        f"{i}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t_\n"
        for i, (form, upos, xpos, head, relation) in enumerate(map(str.split, rows), 1)
    )
    path.write_text("".join(lines), "utf-8")
    return to_phrases(next(read_sentences(path)))


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        (
            "他 PRON PRP 5 nsubj|在 ADP IN 3 case|桌子 NOUN NN 5 obl|上 ADP IN 3 case|"
            "放 VERB VV 0 root|了 AUX AS 5 aux|三 NUM CD 9 nummod|本 NOUN NNB 7 clf|"
            "书 NOUN NN 5 obj|。 PUNCT . 5 punct",
            "(IP (NP (PN 他)) (VP (PP (P 在) (LCP (NP (NN 桌子)) (LC 上))) (VP (VV 放) (AS 了) "
            "(NP (QP (CD 三) (CLP (M 本))) (NP (NN 书))))) (PU 。))",
        ),
        (
            "这 PRON PRD 6 nsubj|是 AUX VC 6 cop|我 PRON PRP 4 nsubj|买 VERB VV 6 acl:relcl|"
            "的 SCONJ DEC 4 mark:rel|茶 NOUN NN 0 root|和 CCONJ CC 8 cc|米 NOUN NN 6 conj",
            "(IP (NP (PN 这)) (VP (VC 是) (NP (NP (CP (IP (NP (PN 我)) (VP (VV 买))) (DEC 的)) "
            "(NP (NN 茶))) (CC 和) (NP (NN 米)))))",
        ),
    ],
)
def test_phrases_follow_the_chinese_treebank(tmp_path, rows, wanted):
    assert str(convert(tmp_path, rows.split("|"))) == f"(ROOT {wanted})"


def test_crossing_arcs_keep_the_words_in_order(tmp_path):
    rng = random.Random(0)
    kinds = ["NOUN NN {} nmod", "VERB VV {} conj", "PUNCT , {} punct", "NOUN NN {} nsubj"]
    for _ in range(50):
        order = rng.sample(range(1, 9), 8)
        rows = {order[0]: "VERB VV 0 root"}
        for number, word in enumerate(order[1:], 1):
            rows[word] = rng.choice(kinds).format(rng.choice(order[:number]))
        tree = convert(tmp_path, [f"{word} {rows[word]}" for word in sorted(rows)])
        assert tree.leaves() == list("12345678")
