import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.formats.files import read_jsonl
from spacy_nlpext.text.sentences import sentence_starts, split_sentences

# A bar stands before each sentence but the first.
CASES = [
    "Dr. Okafor met Prof. Lindqvist at 9.30 today. |They talked.",
    "J. R. Hartley wrote it. |A. Byatt did not. |We chose plan B. |It failed.",
    "See Fig. 3, p. 12 and e.g. Rowe et al. (2020). |No. |I refuse.",
    "She left the U.K. in May. |She joined the U.N. Council in the U.S. |It suited her.",
    "We close at 6 p.m. Friday. |Come by 5 p.m. |Bring pens, ink, etc. |Paper is free.",
    "In the U.S. Mr. Diaz is known.",
    "It took 5 ms. |The rest was slower.",
    "“Why?” he asked. |“Go!” |She went. |(Nobody followed.) |It rained.",
    "Oh! what a day. |I use Yahoo! Mail daily.",
    "hi there. |how are you? |fine",
    "Wait... what was that... |Nothing.",
    "Mail a.b@example.org. |Or see www.example.org/a.html?x=1. |Version 1.2.3 is out.",
    "See Thm. 3 and Prop. 2 for details. |Use Wkst. 4 or Exerc. 12, as you like.",
    "The max. load is 5 kg and the min. is 2. |The circum. of it is 9.",
    "We met in Rec. & Maint. after the shift.",
    "I met Bob. |3 days later he left. |I went to Boston. |it was cold.",
    "Hello!|How are you?|I am fine.",
    "Open Sheet1!A1 in Yahoo!Mail or at example.org/a?Page and wait.",
    "“好。”|他没有回答。|“走吧。”|他知道。|“为什么？”他不解地问。",
    "It ended.|The next one began.",
    "Owls hunt at night. [4] |Hawks do not.[5] |Love it! :) |See you",
    "Steps: 1. Mix well |2. Bake it",
    "1. Read chapter 2. |Then rest.",
    "How many? |2. |No more.",
    "Pack these:\n|- a tent\n|- a stove\n|The rest is optional.",
    "Steps:\r\n|1. Mix\r\n|2. Bake\r\n\r\n|then eat",
    "# Notes\n|some text here",
    "Overview\n|The library reads files of any size and writes them back.",
    "Last week I met\nJohn at the market, as told on page\n12. |It was a\r\nlong day.",
    "Dogs  bark\n loudly.",
    "Really ?????????",
    "यह है। |वह है। |هل أنت؟ |نعم.",
    "Really⁉ |Yes. 👨‍👩‍👧 |We all go. 🇫🇷 |Soon.",
    "他说：“你好。|我是小明。”|“真的吗？”她问。|价格是3.5元！|太贵了……算了。",
    "我读了《谁动了奶酪？》这本书。|那句“快跑！”的意思很清楚。",
    '他说"走吧。"|我们就走了。|"好"是他的回答。',
    "你好!|今天用Python 3.11吗?|是的.|再见",
    "步骤如下：\n|一、准备材料\n|二、开始烘烤",
    "这是一行很长的文字，它在中间\n被折成了两行。",
]


@pytest.mark.parametrize("marked", CASES)
def test_marked_text(marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert split_sentences(marked.replace("|", "")) == expected


def test_more_abbreviations():
    text = "Ask Insp. Gral. Soto at the Dpto. Central. He left the Dpto. The rest stayed."
    assert split_sentences(text, ["gral", "Dpto."]) == [
        "Ask Insp. Gral. Soto at the Dpto. Central.",
        "He left the Dpto.",
        "The rest stayed.",
    ]
    with pytest.raises(TypeError, match="list"):
        split_sentences(text, "Dpto.")


def test_golden_rules(corpus):
    rules = [rule for _, rule in read_jsonl(corpus("golden_rules/english.jsonl.gz"))]
    assert len(rules) == 48
    assert [rule for rule in rules if split_sentences(rule["text"]) != rule["sentences"]] == []


PARTS = [*'.!?…。！\n\r "”)(•-#:1aB好\0\ud800', "Mr", "The", "2.", " . . ."]


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_starts_rise_and_leave_no_sentence_blank(text):
    starts = sentence_starts(text)
    assert starts[0] == 0
    assert starts == sorted(set(starts))
    assert not any(text[start].isspace() for start in starts[1:])
    assert len(split_sentences(text)) == (len(starts) if text.strip() else 0)


def test_a_letter_that_labels_a_noun_is_no_initial():
    text = "We chose plan B. Costs were lower. Take vitamin D. Doctors like John B. Smith agree."
    assert split_sentences(text) == [
        "We chose plan B.",
        "Costs were lower.",
        "Take vitamin D.",
        "Doctors like John B. Smith agree.",
    ]
