"""Words that carry an opinion in reviews, in English and Chinese. The lists are model-written."""

from ..text.inflections import inflections, with_ending
from ..text.word_lists import word_list

# Adjectives and participles. Their -er, -est and -ly forms are derived.
_ADJECTIVES = """
good great excellent amazing awesome wonderful fantastic fabulous superb terrific outstanding
exceptional incredible phenomenal spectacular stellar brilliant perfect flawless impeccable
marvelous marvellous magnificent exquisite divine heavenly sublime splendid lovely nice fine decent
solid pleasant enjoyable delightful charming beautiful gorgeous stunning elegant stylish sleek
attractive cute handsome classy chic trendy cool fun neat impressive remarkable memorable superior
ideal satisfying satisfied pleased impressed happy delighted thrilled favorite favourite special
unique creative inventive innovative imaginative original interesting entertaining engaging gripping
exciting funny hilarious witty clever smart moving inspiring inspired compelling convincing talented
delicious tasty yummy delish delectable scrumptious flavorful flavourful fresh tender juicy moist
crisp crispy crunchy creamy fluffy rich savory succulent authentic hearty refreshing healthy
delicate friendly helpful attentive courteous polite gracious welcoming accommodating knowledgeable
kind warm professional prompt efficient patient cheerful caring considerate honest competent
personable sweet responsive reliable dependable consistent accurate precise stable secure safe
sturdy durable robust fast quick speedy snappy smooth seamless easy simple intuitive convenient
handy useful practical powerful capable versatile effective functional portable lightweight light
compact slim thin strong bright sharp clear vivid vibrant colorful clean spotless tidy spacious
roomy comfortable comfy cozy cosy quiet silent peaceful relaxing relaxed romantic intimate inviting
lively soft modern luxurious cheap affordable inexpensive reasonable fair generous ample plentiful
extensive varied worthwhile huge large big long high low short small tiny hot cold lukewarm weak
heavy thick hard tough bad poor terrible horrible awful dreadful atrocious abysmal appalling
horrendous horrid lousy crappy pathetic miserable disgusting gross nasty revolting vile foul
unacceptable inferior subpar mediocre average ordinary okay ok alright adequate passable acceptable
meh forgettable unremarkable lackluster disappointing disappointed underwhelming overrated
unimpressive unimpressed unhappy dissatisfied annoying annoyed irritating frustrating frustrated
infuriating ridiculous outrageous absurd silly stupid lame boring dull tedious predictable
uninspired pointless useless worthless unusable sad ugly bland tasteless flavorless stale soggy
greasy oily salty bitter sour dry watery mushy rubbery chewy burnt overcooked undercooked overdone
inedible rotten spoiled rancid unappetizing skimpy meager rude unfriendly unhelpful inattentive
arrogant snobby snooty surly obnoxious condescending dismissive indifferent careless clueless
incompetent unprofessional lazy pushy pretentious dishonest misleading slow sluggish laggy buggy
glitchy unstable unreliable unresponsive inconsistent inaccurate erratic broken defective faulty
damaged cracked dead flimsy fragile shoddy sloppy clunky clumsy awkward bulky difficult confusing
complicated cumbersome inconvenient unintuitive limited insufficient inadequate dim dark blurry
grainy fuzzy tinny muffled distorted noisy loud deafening crowded cramped tight loose dirty filthy
smelly stained dusty moldy sticky messy shabby dingy tacky dated outdated obsolete worn
uncomfortable unpleasant painful unsafe dangerous late delayed wrong missing lacking nonexistent
expensive pricey overpriced costly steep exorbitant weird strange odd unbearable unbeatable
"""
# Verbs and nouns. Their forms are derived.
_VERBS = """
love adore enjoy recommend appreciate admire impress excel shine rock hate dislike detest regret
disappoint suck stink fail crash freeze lag overheat leak drain break ignore ruin lack complain
avoid joke disaster nightmare mess waste disappointment letdown problem ripoff bargain delight gem
pleasure
"""
_OTHERS = """
better best worse worst well liked died junk garbage rubbish trash worth top-notch so-so
user-friendly first-rate rip-off
好 很好 不错 棒 赞 优秀 出色 完美 满意 喜欢 推荐 好吃 美味 可口 新鲜 地道 好看 漂亮 美观 精致
好用 耐用 清晰 流畅 灵敏 稳定 方便 舒服 舒适 干净 整洁 安静 宽敞 热情 周到 友好 耐心 专业 及时
快 便宜 实惠 划算 一般 普通 差 很差 太差 差劲 糟糕 烂 垃圾 失望 讨厌 难吃 难看 难用 油腻 咸
模糊 卡 卡顿 发热 麻烦 脏 吵 嘈杂 拥挤 冷淡 恶劣 粗糙 慢 贵 太贵 坑 短 小
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Derived forms that are other words.
_ACCIDENTS = """
cooler lighter cleaner warmer freezer shortly hardly largely highly lately fairly simply clearly
honestly originally specially practically consistently incredibly exceptionally remarkably oddly
later latest finely
"""
OPINION_WORDS = _words(_OTHERS + _ADJECTIVES).union(
    *(with_ending(word, ending) for word in _words(_ADJECTIVES) for ending in ("er", "est", "ly")),
    *map(inflections, _words(_VERBS)),
) - _words(_ACCIDENTS)

NOT_ADVERBS = _words("friendly unfriendly lovely lively ugly costly smelly oily silly family")
DEGREES = word_list("function_words", "degrees")
COPULAS = word_list("function_words", "copulas")
JOINERS = word_list("function_words", "coordinators")
CONTRASTS = word_list("function_words", "contrasts")
PREPOSITIONS = word_list("function_words", "prepositions")
FUNCTION_WORDS = word_list("function_words", "reviews").union(
    COPULAS, JOINERS, CONTRASTS, PREPOSITIONS
)
