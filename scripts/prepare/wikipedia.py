"""Running text from WikiExtractor's output for two Wikipedias, without lists or leftover markup."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from spacy_nlpext.text.chinese import HAN

from .files import Files, as_jsonl, as_lines

_PAGE = re.compile(r'<doc id="(\d+)" url="(.*?)" title="(.*?)">\n.*\n((?s:.*?))</doc>')

_NOT_AN_ARTICLE = re.compile(
    r"(Wikipedia|Category|Help|MediaWiki|Template|File|Module|User|Portal):"
)
_MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|\|\||\{\||\|\}|</?[a-zA-Z][^<>]*>|(formula|codice)_\d|__[A-Z]+__|^[|!]"
    r"|\b(colspan|rowspan|bgcolor|align|style|class|width) ?="
)
_MIN_CHARACTERS, _MIN_PROSE_OF_A_LIST = 200, 1000

_CHINESE_MARKUP = re.compile(
    r"(formula|codice)_\d|[{}|<>\ufffd\ue000-\uf8ff]|\[\[|\]\]|__|''|==|&#?\w+;|https?:|www\."
)
_LIST_ITEM = re.compile(r"[-*•·●◆■※–—]|[（(]?\d+[、)）]|\d+\.(?!\d)|[一二三四五六七八九十]+、")
# What a removed template leaves: empty brackets, stray punctuation, or a verb with no object.
_GAP = re.compile(
    r"[（(「『“《【]\s*[）)」』”》】]|[（(]\s*[，；：、。,;:]|[，；：、,;:]\s*[）)]"
    r"|[，；：、。]\s*[，；：、。]|^[，；：、。,;:.）)]"
    r"|((?<![行作认認所人])[为為]|[于於]|面[积積]|海拔|[高长長]?(?<![表到传傳发發抵雷])[达達])[。，]"
    r"|((?<![条條合公契纽紐])[约約]|(?<![存现現所实實自内內])在|(?<![所拥擁没沒持稀])有|[是及与與])。"
)
_KEEPS_ZHU = re.compile(r"[显昭卓编论专译遗原名巨合土所]著|著[名称作有书录述者]")
_PLAIN = str.maketrans("「」『』\xa0", "“”‘’ ", "\u200b\u200e\u200f\ufeff")
_MIN_HAN = 15


def simple_english(folder: Path) -> Files:
    articles: dict[str, dict[str, str]] = {}
    for _, url, title, lines in _pages(folder):
        cleaned = (_without_empty_brackets(line) for line in lines if not _MARKUP.search(line))
        text = "\n".join(filter(None, cleaned))
        is_short = len(text) < _MIN_CHARACTERS
        if not (is_short or _NOT_AN_ARTICLE.match(title) or _is_list(title, text)):
            articles.setdefault(text, {"title": title, "url": url, "text": text})
    yield "articles.jsonl.xz", as_jsonl(articles.values())


def chinese(folder: Path) -> Files:
    """Simplified characters, a paragraph a line. Each hundredth page is in the test set."""
    from opencc import OpenCC

    general, taiwanese = OpenCC("t2s"), OpenCC("tw2s")

    def simplified(line: str) -> str:
        result = general.convert(line)
        # Only the converter for Taiwan tells the particle 着 from 著.
        if (
            result != line
            and "著" in result
            and len(other := taiwanese.convert(line)) == len(result)
        ):
            kept = {match.start() + match[0].index("著") for match in _KEEPS_ZHU.finditer(result)}
            pairs = enumerate(zip(result, other, strict=True))
            result = "".join(b if a == "著" and at not in kept else a for at, (a, b) in pairs)
        return result.translate(_PLAIN)

    seen: set[str] = set()
    splits: dict[str, list[tuple[str, str, str]]] = {"train": [], "test": []}
    for number, _, title, lines in _pages(folder):
        found = dict.fromkeys(simplified(line) for line in lines if _is_chinese_prose(line))
        if new := [line for line in found if line not in seen]:
            seen.update(new)
            splits["train" if int(number) % 100 else "test"].append((number, title, "\n".join(new)))
    listing = ["split\tpage_id\ttitle"]
    for split, pages in splits.items():
        listing += (f"{split}\t{number}\t{title}" for number, title, _ in pages)
        yield f"{split}.txt.xz", as_lines(["\n\n".join(text for _, _, text in pages)])
    yield "articles.tsv.xz", as_lines(listing)


def _pages(folder: Path) -> Iterator[tuple[str, str, str, list[str]]]:
    """Yield each page's id, address, title and lines."""
    for path in sorted(folder.rglob("wiki_*")):
        for number, url, title, body in _PAGE.findall(path.read_text("utf-8")):
            body = re.sub(r"<ref[^<>]*>\s*</ref>|<ref[^<>]*/>", "", html.unescape(body))
            lines = re.sub(r"<br ?/?>", " ", body).split("\n")
            yield (
                number,
                url,
                html.unescape(title),
                [line.strip() for line in lines if line.strip()],
            )


def _without_empty_brackets(line: str) -> str:
    line = re.sub(r" ?\([ ,;:]*\)", "", " ".join(line.split()))
    return re.sub(r"\( ?[,;][ ,;]*", "(", line).strip()


def _is_list(title: str, text: str) -> bool:
    sentences = re.findall(r"^.*[.!?]", text, re.MULTILINE)
    n_prose = sum(len(found) for found in sentences if len(found.split()) >= 5)
    first = text.partition("\n")[0]
    is_index = len(first) < 100 and re.search(r"\b(may|can|could|might) .*(refer|mean).*:$", first)
    if n_prose < _MIN_PROSE_OF_A_LIST and (is_index or title.startswith("List of ")):
        return True
    return n_prose < min(_MIN_CHARACTERS, len(text) / 4)


def _is_chinese_prose(line: str) -> bool:
    n_han, n_commas = len(re.findall(f"[{HAN}]", line)), line.count("、")
    return bool(
        re.search(r"[。！？…][”’」』）)》]*$", line)
        and n_han >= max(_MIN_HAN, len(line) / 2)
        and not (n_commas >= 8 and n_commas > len(line) / 8)
        and not (_LIST_ITEM.match(line) or _CHINESE_MARKUP.search(line) or _GAP.search(line))
    )
