"""Rebuild ``spacy_nlpext/subwords/characters.nlpext``, the Unicode facts that encoders use.

The parts of Hugging Face's tokenizers follow different Unicode versions, none of them Python's.
Giving the same ids takes the same facts, so each is observed here, a character at a time.
"""

import sys
import unicodedata
from collections.abc import Callable

import numpy as np
import regex
from tokenizers import Regex
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

from spacy_nlpext.core.arrays import Array
from spacy_nlpext.subwords import characters as ch

# Planes 4 to 13 hold no characters, and Rust's strings no surrogates.
POINTS = [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0x110000)]
CATEGORIES = {
    "L": "ultmo", "M": "nce", "N": "dlo", "P": "cdseifo", "S": "mcko", "Z": "slp", "C": "cfon",
}  # fmt: skip
GRAPHEME_PROPERTIES = {
    ch.G_EXTEND: "GCB=Extend",
    ch.G_CONTROL: "GCB=Control",
    ch.G_CR: "GCB=CR",
    ch.G_LF: "GCB=LF",
    ch.G_ZWJ: "GCB=ZWJ",
    ch.G_SPACING: "GCB=SpacingMark",
    ch.G_PREPEND: "GCB=Prepend",
    ch.G_L: "GCB=L",
    ch.G_V: "GCB=V",
    ch.G_T: "GCB=T",
    ch.G_LV: "GCB=LV",
    ch.G_LVT: "GCB=LVT",
    ch.G_PICTURE: "Extended_Pictographic",
    ch.G_CONSONANT: "InCB=Consonant",
    ch.G_LINKER: "InCB=Linker",
}


def where(test: Callable[[str], object]) -> list[int]:
    return [point for point in POINTS if test(chr(point))]


def changes(normalizer: norm.Normalizer) -> dict[int, str]:
    results = ((point, normalizer.normalize_str(chr(point))) for point in POINTS)
    return {point: result for point, result in results if result != chr(point)}


def bert(**switched_on: bool) -> norm.Normalizer:
    settings = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return norm.BertNormalizer(**dict.fromkeys(settings, False) | switched_on)


def removed_by(splitter: pre.PreTokenizer) -> list[int]:
    return where(lambda char: not splitter.pre_tokenize_str(char))


def isolated_by(splitter: pre.PreTokenizer) -> list[int]:
    return where(lambda char: len(splitter.pre_tokenize_str(f"a{char}")) == 2)


def regex_sets() -> dict[str, Array]:
    """Return what each class of a regular expression matches, as an inversion list."""
    names = [major + minor for major, minors in CATEGORIES.items() for minor in minors]
    patterns = {name: rf"\p{{{name}}}" for name in names} | {"space": r"\s", "word": r"\w"}
    points = np.array(POINTS)
    everything, found = "".join(map(chr, POINTS)), {}
    for name, pattern in patterns.items():
        inside = np.zeros(0x110001, np.bool_)
        inside[0x40000:0xE0000] = name == "Cn"
        matcher = pre.Split(Regex(f"{pattern}+"), "removed", invert=True)
        for _, (start, end) in matcher.pre_tokenize_str(everything):
            inside[points[start:end]] = True
        found[name] = np.flatnonzero(np.diff(inside, prepend=False))
    return found | {"Cs": np.array([0xD800, 0xE000])}


def compositions(decomposed: dict[int, str]) -> dict[tuple[int, int], int]:
    nfc, pairs = norm.NFC(), {}
    for point, parts in decomposed.items():
        if len(parts) > 1 and nfc.normalize_str(parts) == chr(point):
            listed = [int(part, 16) for part in unicodedata.decomposition(chr(point)).split()]
            first, second = listed or map(ord, (nfc.normalize_str(parts[:-1]), parts[-1]))
            pairs[first, second] = point
    return pairs


def main() -> None:
    maps = {"lower": changes(norm.Lowercase())}
    maps |= {"nfd": changes(norm.NFD()), "nfkd": changes(norm.NFKD())}
    pairs = compositions(maps["nfd"])
    spaces = removed_by(pre.WhitespaceSplit())
    accents = [point for point, left in changes(bert(strip_accents=True)).items() if not left]
    members = {
        ch.SPACE: spaces,
        ch.PUNCTUATION: removed_by(pre.Punctuation("removed")),
        ch.DIGIT: isolated_by(pre.Digits()),
        ch.WORD: sorted({*POINTS} - {*isolated_by(pre.Whitespace()), *spaces}),
        ch.CONTROL: [point for point, left in changes(bert(clean_text=True)).items() if not left],
        ch.IDEOGRAPH: list(changes(bert(handle_chinese_chars=True))),
        ch.ACCENT: accents,
        ch.COMBINING: list(changes(norm.StripAccents())),
        ch.COMPOSES: [second for _, second in pairs],
        **{flag: list(maps[name]) for name, flag in ch.MAP_FLAGS.items()},
    }
    classes = np.zeros(ch.N_POINTS, np.int32)
    for flag, points in members.items():
        classes[points] |= flag
    nfd = norm.NFD()
    for point in where(unicodedata.combining):
        # U+0345 has the highest combining class and U+0334 the lowest: a known mark moves.
        probes = (f"\u0345{chr(point)}", f"{chr(point)}\u0334")
        if any(nfd.normalize_str(probe) != probe for probe in probes):
            classes[point] |= unicodedata.combining(chr(point))
    everything = "".join(map(chr, POINTS))
    for kind, name in GRAPHEME_PROPERTIES.items():
        points = list(map(ord, regex.findall(rf"\p{{{name}}}", everything)))
        classes[points] = classes[points] & ~(15 << ch.GRAPHEME_SHIFT) | kind << ch.GRAPHEME_SHIFT
    ch.Characters.build(classes, maps, pairs, regex_sets()).to_disk(sys.argv[1], compress=True)


if __name__ == "__main__":
    main()
