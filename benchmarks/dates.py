"""Dates beside recognizers-text, on the test utterances of xSID and on running text."""

from datetime import datetime

from spacy_nlpext.formats.files import read_lines, read_text
from spacy_nlpext.text.dates import reader

from .harness import CORPORA, Row, compare, print_rows

NOW = datetime(2027, 3, 1, 10)
CULTURES = {"en": "en-us", "zh": "zh-cn"}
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


def print_accuracy() -> None:
    """Print the share of slots that a mention overlaps, and of mentions that overlap a slot."""
    ours = reader.DateReader(NOW, "UTC")
    print("| xSID test | Reader | Slots found | Mentions in a slot |\n|---|---|---|---|")
    for lang in CULTURES:
        peer = peer_model(lang)
        counts = {"ours": [0, 0, 0, 0], "recognizers-text": [0, 0, 0, 0]}
        for text, slots in utterances(lang):
            mine = [(m.start, m.end) for m in ours.find(text) if m.kind.startswith(TEMPORAL)]
            theirs = [(m.start, m.end + 1) for m in peer.parse(text, NOW)]
            for count, spans in zip(counts.values(), (mine, theirs), strict=True):
                for i, (these, those) in enumerate(((slots, spans), (spans, slots))):
                    count[2 * i] += sum(any(a < d and c < b for c, d in those) for a, b in these)
                    count[2 * i + 1] += len(these)
        for name, (found, slots, right, mentions) in counts.items():
            print(f"| {lang} | {name} | {found / slots:.1%} | {right / mentions:.1%} |")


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
        reader._cached_parse.cache_clear()  # a repeat must not profit from the one before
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
