"""Dates beside recognizers-text on xSID and running text, and beside dateparser on MASSIVE."""

import json
from datetime import datetime

from spacy_nlpext.formats.files import read_lines, read_text
from spacy_nlpext.text.dates import matching, reader

from .harness import CORPORA, Row, compare, print_rows

NOW = datetime(2027, 3, 1, 10)
CULTURES = {"en": "en-us", "zh": "zh-cn"}
MASSIVE_LOCALES = ("de-DE", "es-ES", "ja-JP", "th-TH")
MASSIVE_SLOTS = ("date", "time", "timeofday", "general_frequency")
TEMPORAL = ("date", "time", "duration", "recurrence")


def peer_model(lang):
    from recognizers_date_time import DateTimeRecognizer

    return DateTimeRecognizer(CULTURES[lang], lazy_initialization=False).get_datetime_model()


def utterances(lang):
    """Yield each text with the characters of its date and time slots."""
    for block in read_text(CORPORA / f"xsid/{lang}.test.conll.gz").strip().split("\n\n"):
        text, slots = "", []
        for _, token, _, tag in (line.split("\t") for line in block.split("\n") if line[0] != "#"):
            text += " " if text and lang == "en" else ""
            if tag.endswith("datetime"):
                start = slots.pop()[0] if tag[0] == "I" and slots else len(text)
                slots.append((start, len(text) + len(token)))
            text += token
        yield text, slots


def massive_utterances(locale, split="test"):
    """Yield the same for MASSIVE."""
    for record in map(json.loads, read_lines(CORPORA / f"massive/{locale}.{split}.jsonl.gz")):
        slots = [slot for slot in record["entities"] if slot["entity"] in MASSIVE_SLOTS]
        yield record["text"], [(slot["start"], slot["end"]) for slot in slots]


def overlap(labelled, find):
    """Return the share of slots that a mention overlaps, and of mentions that overlap a slot."""
    counts = [0, 0, 0, 0]
    for text, slots in labelled:
        spans = find(text)
        for i, (these, those) in enumerate(((slots, spans), (spans, slots))):
            counts[2 * i] += sum(any(a < d and c < b for c, d in those) for a, b in these)
            counts[2 * i + 1] += len(these)
    return f"{counts[0] / counts[1]:.1%} | {counts[2] / counts[3]:.1%}"


def our_spans(lang):
    ours = reader.DateReader(NOW, "UTC", lang=lang)
    return lambda text: [(m.start, m.end) for m in ours.find(text) if m.kind.startswith(TEMPORAL)]


def recognizers_spans(lang):
    peer = peer_model(lang)
    return lambda text: [(m.start, m.end + 1) for m in peer.parse(text, NOW)]


def dateparser_spans(lang):
    from dateparser.search import search_dates

    def find(text):
        found = [words for words, _ in search_dates(text, [lang]) or ()]
        return [(text.find(words), text.find(words) + len(words)) for words in found]

    return find


def print_accuracy() -> None:
    print("| Test set | Reader | Slots found | Mentions in a slot |\n|---|---|---|---|")
    for lang in CULTURES:
        for name, spans in (("ours", our_spans), ("recognizers-text", recognizers_spans)):
            print(f"| xSID {lang} | {name} | {overlap(utterances(lang), spans(lang))} |")
    for locale in MASSIVE_LOCALES:
        for name, spans in (("ours", our_spans), ("dateparser", dateparser_spans)):
            figures = overlap(list(massive_utterances(locale))[::3], spans(locale[:2]))
            print(f"| MASSIVE {locale} | {name} | {figures} |")


def rows() -> list[Row]:
    lines = read_lines(CORPORA / "ud_english_ewt/en_ewt-ud-test.conllu.gz")
    web = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    work = {f"Requests, {lang}": (lang, [t for t, _ in utterances(lang)]) for lang in CULTURES}
    work["Web sentences, en"] = ("en", web[::7])
    return [_row(name, lang, texts) for name, (lang, texts) in work.items()]


def _row(name, lang, texts):
    ours, peer = reader.DateReader(NOW, "UTC"), peer_model(lang)
    ours.find("5")
    peer.parse(texts[0], NOW)

    def find():
        matching._cached_parse.cache_clear()  # a repeat must not profit from the one before
        ours.find_many(texts)

    return compare(
        f"Dates: {name}",
        find,
        "recognizers-text",
        lambda: [peer.parse(text, NOW) for text in texts],
        repeats=2,
        target=2,
        amount=len(texts),
        unit="texts",
    )


if __name__ == "__main__":
    print_accuracy()
    print_rows(rows())
