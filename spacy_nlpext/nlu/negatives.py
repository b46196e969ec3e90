"""Requests that few assistants serve, written by a language model.

They show how a model scores unrelated text, so that the threshold can be set with no negative
examples from the user. A small project also learns from them, since its own examples do not show
that "what is" or a question mark can belong to anything else. A few will be in scope for any one
project.
"""

import random
from collections.abc import Sequence

_ENGLISH = """
why do cats purr|how do I fix a leaking tap|who painted the ceiling of that chapel
my knee has been hurting since monday|explain photosynthesis to a child|is a tomato a fruit
write a poem about the sea|can you walk my dog|I lost my keys again|what rhymes with orange
how do I get red wine out of a carpet|the printer is jammed|teach me to juggle
what are the rules of cricket|I want to learn the violin|how deep should I plant tulips
who won the chess championship|my neighbour is too loud|is it legal to keep a fox
help me with my algebra homework|where do eels breed|I think the earth is hollow
how do I reset my router|what size shoes should I buy|can you cut my hair
please water the ferns|I need a lawyer for my divorce|how are diamonds formed
give me a workout for my shoulders|what's the best way to tile a bathroom|draw a horse
my baby won't sleep|are there wolves in scotland|how do vaccines work|paint the fence green
what happened to the dinosaurs|I would like to adopt a rabbit|solve this sudoku
how many bones are in a foot|do you know my cousin|the soup is too salty|purple elephants
can I use bleach on silk|tell me about the bronze age|how do I tie a bow tie
which glue works on glass|I am looking for a plumber|what does a notary do|sharpen my pencil
is my goldfish sick|how to install python on a laptop|when was the zip invented
what should I wear to a funeral|sell my old bicycle|I need to pass my driving test
why is my lawn turning yellow|show me how to knit a scarf|who is the tallest goalkeeper
could you proofread my essay|my laptop screen is flickering|do penguins have knees
how do I become an astronaut|I'd like to quit smoking|what is the plot of hamlet
make me a sandwich|find me a girlfriend|the committee adjourned without a vote
how long do tortoises live|can you lend me a ladder|what causes hiccups|feed the chickens
where can I recycle batteries|I want a tattoo of a dragon|is mercury bigger than pluto
how do I sharpen a chisel|what's a good name for a bakery|my socks are wet
summarize the french revolution|will robots take my job|how much does a whale weigh
I have a rash on my arm|build a bookshelf|what do buddhists believe|count the stars
get me a new mattress|how do I remove wallpaper|which side won the punic wars
there is a spider in the bath|I need a haiku about autumn|how does a nuclear reactor work
what is the offside rule|should I dye my beard|tell me how to train a puppy
quantum chromodynamics|banana|the quick brown fox|lorem ipsum dolor sit amet|spreadsheet macro
please iron my shirts|is there life on mars|what's wrong with my dishwasher|compile the kernel
how do I beat the final boss|I am writing a novel about pirates|who invented the saxophone
can you fix my posture|what are the symptoms of gout|how do bees make wax|mow the grass
do I need a permit to build a shed|my tooth fell out|what is the capital of the inca empire
how is paper made|I want to be taller|where did I leave my glasses|check my horoscope
how do I pick a ripe melon|are mushrooms plants|photosynthesis|give me a massage
what is the population of Canada|who is the mayor of Chicago|what language do they speak in Peru
who founded Rome|I painted my kitchen on Tuesday|my aunt turns 60 tomorrow|is 91 a prime number
how old is the Great Wall of China|why was Venice built on water|what happened in 1066
"""
_CHINESE = """
猫为什么会打呼噜|水龙头漏水怎么修|蒙娜丽莎是谁画的|我的膝盖一直疼|给小孩讲讲光合作用|番茄是水果吗
写一首关于大海的诗|你能帮我遛狗吗|我又把钥匙弄丢了|地毯上的红酒怎么洗掉|打印机卡纸了|教我变魔术
围棋的规则是什么|我想学小提琴|郁金香要种多深|谁赢了象棋冠军|邻居太吵了|养狐狸合法吗
帮我做一下代数作业|鳗鱼在哪里繁殖|我觉得地球是空心的|路由器怎么重置|我该穿多大的鞋|给我理个发
请给兰花浇水|我需要一个离婚律师|钻石是怎么形成的|怎么练肩膀|卫生间怎么贴瓷砖|画一匹马
宝宝不肯睡觉|疫苗的原理是什么|把篱笆刷成绿色|恐龙是怎么灭绝的|我想领养一只兔子|解一下这个数独
一只脚有多少块骨头|你认识我表哥吗|汤太咸了|紫色的大象|丝绸能用漂白剂吗|讲讲青铜时代
领带怎么打|什么胶水能粘玻璃|我在找水管工|公证员是做什么的|削一下铅笔|我的金鱼是不是病了
电脑上怎么装编译器|拉链是什么时候发明的|参加葬礼该穿什么|把我的旧自行车卖了|我要考驾照
草坪为什么发黄|教我织围巾|最高的守门员是谁|帮我改一下论文|笔记本屏幕一直闪|企鹅有膝盖吗
怎样才能当宇航员|我想戒烟|红楼梦讲了什么|给我做个三明治|帮我找个对象|委员会未经表决就休会了
乌龟能活多久|能借我一把梯子吗|打嗝是什么原因|去喂鸡|废电池怎么回收|我想纹一条龙|水星比冥王星大吗
凿子怎么磨|面包店起什么名字好|我的袜子湿了|总结一下法国大革命|机器人会抢走我的工作吗|鲸鱼有多重
我胳膊上起了疹子|做一个书架|佛教徒信仰什么|数星星|我要换床垫|墙纸怎么撕下来|浴缸里有只蜘蛛
核反应堆怎么工作|越位是什么意思|我该不该染头发|怎么训练小狗|量子色动力学|香蕉|表格里的宏
请把衬衫熨一下|火星上有生命吗|洗碗机出了什么毛病|最后一关怎么过|我在写一本海盗小说|萨克斯是谁发明的
痛风有什么症状|蜜蜂怎么造蜂蜡|盖棚子需要许可吗|我的牙掉了|纸是怎么造出来的|我想长高
我的眼镜放哪儿了|看看我的星座运势|怎么挑西瓜|蘑菇是植物吗|给我按摩一下|床前明月光
加拿大有多少人口|芝加哥的市长是谁|秘鲁人说什么语言|南京是哪个朝代的都城|我周二刷了厨房的墙
我姑姑明天满六十岁|91是质数吗|长城有多少年历史|苏州为什么有那么多园林|1644年发生了什么
"""
#: Learning takes a longer list than calibration does.
_MORE_ENGLISH = """
what is a sonnet|what is the meaning of this proverb|what is the longest river in Asia
what is the national dish of Spain|what are tariffs|what is an adverb|what is jade made of
what's the difference between a frog and a toad|what is the oldest university in Europe
what is the currency of ancient Egypt|what does a beaver eat|what do you call a baby swan
what is the tallest tower in Dubai|what is the square of twelve|what is a palindrome
why is the flag red|why are barns painted that colour|why does bread go stale|why do we yawn
why did the empire fall|why is chess so hard|why are flamingos pink|why does my cake sink
how does a piano work|how big is an ostrich egg|how many strings does a harp have
how do spiders spin webs|how is cheese aged|how high can a flea jump|how fast is a cheetah
which country has the most islands|which animal sleeps the most|which king had six wives
where is the source of the Nile|where do potatoes come from|where was Mozart born
when did the war end|when do lambs get born|who wrote the Odyssey|who was the first emperor
is Latin still spoken|are owls wise|does garlic keep|do fish sleep|can goats climb trees
find a barber in Lisbon|hire a clown for Saturday|I need a locksmith in Madrid tonight
my sister moved to Berlin last year|we are shearing the sheep next week|rent a crane for two days
I want to buy three goats|get my piano tuned on Friday|is there a beekeeping club in Denver
please translate this scroll into Greek|I'd like to sell my stamp collection
name a famous Italian poet
"""
_MORE_CHINESE = """
什么是十四行诗|这个成语是什么意思|亚洲最长的河是哪条|西班牙的国菜是什么|什么是关税|什么叫副词
玉是由什么构成的|青蛙和蟾蜍有什么区别|欧洲最古老的大学是哪所|古埃及用什么货币|河狸吃什么
迪拜最高的楼叫什么|十二的平方是多少|什么是回文|国旗为什么是红色的|面包为什么会变硬|人为什么会打哈欠
罗马帝国为什么灭亡|为什么象棋这么难|火烈鸟为什么是粉色的|钢琴是怎样发声的|鸵鸟蛋有多大|竖琴有几根弦
蜘蛛如何织网|跳蚤能跳多高|猎豹跑得有多快|哪个国家的岛最多|哪种动物睡得最久|尼罗河的源头在哪里
土豆是从哪里传来的|莫扎特出生在哪里|那场战争是哪年结束的|史记是谁写的|第一个皇帝是谁
现在还有人说拉丁语吗|鱼会睡觉吗|山羊会爬树吗|篆书有哪些特点|算盘有什么用|宰相的职责是什么
在洛阳找个理发师|周六请一个小丑|今晚我在天津要找人开锁|我姐姐去年搬到了柏林|我们下周剪羊毛
租两天吊车|我想买三只山羊|星期五给钢琴调音|昆明有养蜂协会吗|请把这卷经书译成希腊文|说一位意大利诗人
"""
N_GIBBERISH = 30
#: The languages that have requests of their own. Any other gets the English ones.
LANGUAGES = ("en", "zh")


def unrelated_texts(
    lang: str, texts: Sequence[str], rng: random.Random, *, to_learn: bool
) -> list[str]:
    """Return `N_GIBBERISH` texts of gibberish, then unrelated requests.

    Of requests to learn from, half are written as sentences, so that style is no sign of scope.
    """
    listed, more, ends = (
        (_CHINESE, _MORE_CHINESE, "？？。") if lang == "zh" else (_ENGLISH, _MORE_ENGLISH, "??.")
    )
    nonsense = gibberish(texts, N_GIBBERISH, rng)
    if not to_learn:
        return nonsense + _split(listed)
    return nonsense + [
        text[0].upper() + text[1:] + rng.choice(ends) if rng.random() < 0.5 else text
        for text in _split(listed) + _split(more)
    ]


def chinese_requests() -> list[str]:
    """Return every Chinese request, as a sample of everyday words."""
    return _split(_CHINESE) + _split(_MORE_CHINESE)


def _split(listed: str) -> list[str]:
    return listed.strip().replace("\n", "|").split("|")


def gibberish(texts: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """Return nonsense in the script of `texts`. It has no digits, since any number makes sense."""
    made = []
    for _ in range(count):
        letters = [c for c in rng.choice(texts) if c.isalpha() or c == " "] + ["x", "q"]
        made.append(made_up("".join(rng.choices(letters, k=rng.randint(5, 25))), rng))
    return made


def made_up(value: str, rng: random.Random) -> str:
    """Replace each letter and digit by a near one of the same kind."""

    def near(character: str) -> str:
        other = chr(min(max(ord(character) + rng.randint(-12, 12), 0), 0x10FFFF))
        kinds = (str.isalpha, str.isdigit, str.isupper, str.islower)
        alike = character.isalnum() and all(kind(other) == kind(character) for kind in kinds)
        return other if alike else character

    return "".join(map(near, value))
