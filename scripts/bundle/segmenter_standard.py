"""Bringing UD Chinese GSD to the words that most other corpora and dictionaries agree on.

GSD cuts finer than they do (因 此, 美 元, 电视 机, 毛 泽东), and joins a few adverbs (也是, 很大).
The rules read only its word boundaries and the word list.
"""

import re

from .segmenter_words import COMMON, FULL_NAME, HAN, IDIOM, NAME, PLACE, VERB, WordList

# Dictionaries list these, but where GSD has them as several words, it is right.
APART = set(
    """
    中的 另一 并不 到了 是以 又称 年前 都会 岁时 日至 早在 个位 在此 将会 想要 年成 处在 家的 设在
    有了 人称 其所 成了 向西 向东 向北 向南 可作 可分 或称 史上 一说 所指 做为 所知 死后 有数 上都
    在地 性地 未有 无可 亦称 另有 中常 和美 受过 美的 中都 区位 面的 不了 既有 末了 年满 应从 吐口
    的话 不到 目的 天后 为人 人为 才能 个人 得到 并进 有为 党人 并称 即为 广为 少有 为例 成书 试着
    中日 中英 多年 年来 数年 数月 多次 多个 多种 山上 路上 这天 这位 半个 几个 几次 几天 几年 四大
    历史上 尤其是 世纪末 一定要 解放后 在一起 有一些 也就是 有可能 到目前 在此后 性疾病 不一样
    不舒服 不清楚 不一定 有学问 向西南 到现在 包饺子 没什么 一个人 下一个 年之久 多年来 再一次
    得不到 找不到 达不到 称之为 第一次 第二次 总人口 副总统 副主席
    """.split()  # noqa: SIM905
)
# These are words, though a numeral begins them.
NUMERAL_WORDS = set(
    """
    一度 一生 一带 一起 一样 一直 一般 一旦 一些 一切 一定 一致 一同 一再 一向 一时 一边 一点 一下
    一体 一共 一律 一流 一贯 一道 一面 一线 两岸 两者 二者 两侧 两端 两极 二手 三角 三国 三维 四肢
    四处 四周 五角 五谷 八旗 半岛 半球 百姓 多元 双方 一系列 一方面 一部分 三角形 三部曲 五角星 三峡
    """.split()  # noqa: SIM905
)
_COUNTED = re.compile("第?[一二两三四五六七八九十百千万亿几数]+[余多]?")
_MONTH = re.compile("十?[一二三四五六七八九十]月")
_PLACE_SUFFIXES = set("省市县区镇乡村州郡河江湖山岛湾港路街站寺宫殿庙族语")
_SUFFIXES = _PLACE_SUFFIXES | set(
    "者性化率量度式型局厅处科部队军团党派会院所馆厂场室店台楼园城国家员师长手学术法业界体物品器机"
    "车船舰线点面额费权奖赛版片剧曲集书史病症炎酸素剂类种系制级期力感观论人生"
)
# These make a word of whatever noun or verb they follow, whether or not it is listed.
_FREE_SUFFIXES = set("者性化率局厂馆员")
_SURNAMES = set(
    "李王张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭萧肖田董袁潘蒋蔡杜叶程苏魏吕丁沈"
    "姚卢姜崔钟谭陆汪范廖贾夏韦傅邹孟熊秦邱江尹薛阎雷侯史陶黎贺顾毛郝龚邵钱严戴莫孔汤康施洪裴俞詹"
)
_LOOSE = re.compile("[也都则亦像更却]是|[亦则]为|[很最较更极甚][^多]|[更最较]多")


def standardize(sentence: list[str], words: WordList) -> list[str]:
    """Return a GSD sentence with its words merged and split to the common standard."""
    merged: list[str] = []
    start = 0
    while start < len(sentence):
        ends = range(min(start + 4, len(sentence)), start + 1, -1)
        end = next((end for end in ends if _is_word(sentence[start:end], words)), start + 1)
        word = "".join(sentence[start:end])
        if merged and _takes_suffix(merged[-1], word, words):
            word = merged.pop() + word
        merged.append(word)
        start = end
    return [part for word in merged for part in _split(word, words)]


def _is_word(parts: list[str], words: WordList) -> bool:
    word = "".join(parts)
    if not HAN.fullmatch(word) or word in APART:
        return False
    if word in NUMERAL_WORDS or _MONTH.fullmatch(word):
        return True
    group, tag = words.groups.get(word), words.tags.get(word)
    if group == IDIOM:
        return True
    if _COUNTED.fullmatch(parts[0]) and not (len(word) > 2 and group in (NAME, PLACE)):
        return False
    if len(parts) == 2 and _is_full_name(*parts, words):
        return True
    if len(word) <= 3:
        return group is not None
    if parts[-1] in ("主义", "学家") or parts[-2:] == ["学", "家"]:
        return group is not None or tag is not None
    return False


def _is_full_name(surname: str, given: str, words: WordList) -> bool:
    if surname not in _SURNAMES or len(given) > 2:
        return False
    if words.groups.get(surname + given) == FULL_NAME:
        return True
    if len(given) == 1:
        return words.frequencies.get(given, 0) < 3000 and given not in _SUFFIXES
    is_listed = words.tags.get(surname + given, "").startswith("nr")
    return is_listed or (given not in words.groups and words.tags.get(given, "nr")[:2] == "nr")


def _takes_suffix(stem: str, suffix: str, words: WordList) -> bool:
    word = stem + suffix
    if suffix not in _SUFFIXES or len(stem) < 2 or not HAN.fullmatch(stem) or word in APART:
        return False
    if _COUNTED.fullmatch(stem):
        return False
    tag = words.tags.get(stem, "nz")
    if word in words.groups or (word in words.tags and tag[0] in "nvabjs"):
        return True
    is_name = words.groups.get(stem) not in (COMMON, VERB, IDIOM) or tag == "ns"
    if suffix in _PLACE_SUFFIXES:
        return is_name and stem[-1] not in "省市县区镇乡"
    return suffix in _FREE_SUFFIXES and tag[0] in "nvab"


def _split(word: str, words: WordList) -> list[str]:
    is_loose = _LOOSE.fullmatch(word) and (word not in words.groups or word in ("最大", "最多"))
    return list(word) if is_loose else [word]
