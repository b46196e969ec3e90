"""What the simulated user says. Written by a language model; none of it is a training example.

Each entry lists alternatives between bars. This is the ``dev`` wording, which the assistant was
developed against. `held_out_wording` has the ``test`` wording.
"""

from . import held_out_wording

ENGLISH = {
    "open": "I'd like to get a flight sorted|can you arrange a flight for me|"
    "need to book some air travel|I'm after a plane ticket|please set me up with a flight|"
    "I have to book a flight|I want to fly somewhere|get me on a plane|could I reserve a flight|"
    "I need plane tickets|looking to book air travel",
    "open with": "I'm looking for a flight {}|could you get me a flight {}|flight {} please|"
    "I would like to fly {}|hi, I need to catch a plane {}|please arrange a flight {}|"
    "reserve me a seat {}|any flights {}?|I've got to fly {}|we'd like to travel by air {}|"
    "hello, a ticket {} please",
    "origin part": "from {}|out of {}|starting from {}|departing {}",
    "destination part": "to {}|to {}|going to {}|heading to {}",
    "date part": "{}|for {}|leaving {}|{}",
    "tickets part": "for {} passengers|for {} adults|for {} of us|for {} travellers",
    "several": "{}|{} please|it's {}|that would be {}|I need it {}|I want to go {}",
    "origin": "{}|{}|I'll be starting in {}|I set off from {}|we depart from {}|out of {}|"
    "that would be {}|{}, I think|um, {}|I'm in {}|{} is where I start|I'd be coming from {}|"
    "from {} airport|leaving out of {}|I live in {}|it'll be {}|probably {}|{} please|"
    "we're based in {}",
    "destination": "{}|{}|I'm heading to {}|we're off to {}|I need to get to {}|I'm bound for {}|"
    "that would be {}|{}, I think|let's say {}|the trip is to {}|{} is where I'm going|"
    "I want to end up in {}|final stop is {}|we're visiting {}|over to {}|I'd love to see {}|"
    "take me to {}|{} please",
    "date": "{}|{}|{} would be great|I'd like to leave {}|let's do {}|{} if possible|"
    "I was thinking {}|it has to be {}|{} works for me|how about {}|{} ideally|I'm free {}|"
    "book it for {}|I could do {}|{} suits me",
    "tickets": "{}|{}|we are {} people|I need {} seats|{} passengers|{} of them",
    "origin unasked": "I'll be leaving from {}|I'm flying out of {}|we start from {}|"
    "the departure is from {}|by the way I depart from {}|starting point is {}|oh and it's from {}",
    "destination unasked": "I'm heading to {}|we're travelling to {}|I need to get to {}|"
    "the trip is to {}|oh and it's to {}|we're flying into {}|my destination is {}",
    "date unasked": "it should be {}|I travel {}|the flight is for {}|we want to go {}|"
    "oh and I fly {}|the date is {}|travelling {}, by the way",
    "tickets unasked": "I need {} tickets by the way|there will be {} passengers|"
    "put me down for {} seats|we'll need {} tickets|it's for {} people|also, {} seats|"
    "we're a group of {}|{} of us are flying",
    "origin fix": "sorry, I'm leaving from {new}, not {old}|not from {old}, from {new}|"
    "change the origin to {new}|the origin should be {new}|wait, I fly from {new}|"
    "oops, it's from {new} instead|I got the departure wrong, it's {new}|actually from {new}|"
    "my mistake, I leave from {new}|scratch {old}, I start in {new}|"
    "can I leave from {new} instead?|it should say from {new}",
    "destination fix": "sorry, I'm going to {new}, not {old}|not to {old}, to {new}|"
    "change the destination to {new}|the destination should be {new}|wait, I fly to {new}|"
    "I meant {new} rather than {old}|I got the destination wrong, it's {new}|actually to {new}|"
    "my mistake, I'm going to {new}|scratch {old}, I'm going to {new}|can I fly to {new} instead?|"
    "it should say to {new}",
    "date fix": "can we move it to {new}|change the date to {new}|no, {new} is better|"
    "actually I'd rather go {new}|not {old} but {new}|{new} instead of {old}|"
    "wrong day, it's {new}|can I go {new} instead?|let's make it {new}|my mistake, {new}|"
    "push it to {new}|I'd prefer {new}",
    "tickets fix": "make that {new} tickets|sorry, {new} seats|no, we are {new} people|"
    "change it to {new} tickets|I need {new} tickets actually|there are {new} of us|"
    "it should be {new} tickets|can I have {new} seats instead?|{new} tickets, not {old}",
    "yes": "yes that's it|yup|looks good|that's correct, book it|yes go for it|perfect|sure thing|"
    "please do|yes, book that|all correct|that works|spot on|ok go ahead|yeah that's the one|"
    "confirm it|yes thank you|lovely, book it|fine by me",
    "no": "no that's not it|no, there's a mistake|that is incorrect|hold on, that's not correct|"
    "no, that's off|something is wrong there|nope, not that|no, I need to fix something|"
    "that isn't what I said",
    "aside": "how many suitcases am I allowed?|can my cat come along?|"
    "will there be wifi on board?|do you give refunds?|what's the forecast for {}?|"
    "is it raining in {} at the moment?|who won the world cup?|tell me a joke|can I pay by card?|"
    "do they serve meals?|is the airport far from {}?|what time is check-in?|"
    "can I choose my seat?|is {} cold now?|do kids fly free?",
    "distraction": "hang on a second|just a minute, please|give me five minutes|"
    "I need two seconds|let me check with Thomas|wait, I'll ask Priya|my brother lives in {}|"
    "my aunt is from {}|I was in {} last year|I've been to {} before|I have three kids|"
    "I've got 2 dogs at home|my birthday is on Saturday|I have an exam on Sunday|"
    "sorry, someone is at the door|oops, my phone rang|a friend from {} recommended you|"
    "my boss went to {} once|this is the 3rd time I try|I tried calling 4 times|I'm not sure yet|"
    "no idea|Sarah says hello|Daniel told me about you|I hear {} is lovely|"
    "they say {} is expensive|my flatmate is from {}|I studied in {}|I grew up in {}|I love {}|"
    "{} has great food|I've been waiting 5 minutes|I have a meeting on Friday|"
    "it's my anniversary tomorrow|my dog is 3|I own two cats|hold on, Tom is calling|"
    "the baby is crying|my battery is at 5 percent|I start work at 8|I just got back from {}|"
    "I lost my bag in {}|this is Laura by the way|it rained all day yesterday|I work for Siemens",
    "near miss": "is that right?|are you sure that's correct?|yes if it's refundable|"
    "ok, as long as I get a window seat|maybe|probably|hmm, let me think|I'll have to check first|"
    "is it confirmed?|so it's all good?|sure, after I ask my wife|fine, but hold on|correct?|"
    "did I say yes?|I'm not saying yes yet|good question|don't book it yet|right, one moment|"
    "ok let me see|yes, I see|right, hmm|good to know|okay I'll think it over|sounds expensive|"
    "sure is pricey|almost|nearly right|ok so what now|yes I read it, give me a minute|"
    "fine, I'll call my boss|great, I'll tell Ann and come back|I suppose|correct me if I'm wrong|"
    "perfect weather for it|yes and no|ok, one more thing|that might be right|good grief|"
    "alright, tell me the price|ok what about baggage|yes later|sure, next week I'll decide|"
    "I'd say yes eventually|got it|I understand|interesting",
    "origin name": "the origin|the origin is wrong|I want to change the origin|origin",
    "destination name": "the destination|the destination, please|change the destination|"
    "destination",
    "date name": "the date|the day|I need to change the date|the date is wrong",
    "tickets name": "the tickets|the number of tickets|change the number of tickets|tickets",
    "city": "Oslo|Paris|New York|Hong Kong|Nairobi|São Paulo|Lima|Warsaw|Osaka|Cape Town|Milan|"
    "Dallas|Tallinn|Porto|Kyoto|Naples|San Diego|Kuala Lumpur|Glasgow|Marseille",
    "day": "tomorrow|the day after tomorrow|on Wednesday|on Thursday|March 20|April 2nd|"
    "the 9th of May|14 June|in ten days|in two weeks",
    "count": "2|3|four|five|seven|eight",
}
CHINESE = {
    "open": "给我安排个航班|我得买张飞机票|想订个飞机|麻烦帮忙订一下机票|我想坐飞机出门|"
    "帮我弄张机票|需要预订航班",
    "open with": "我打算订{}的机票|帮忙买{}的飞机票|查查{}的航班|我要{}的机票|来张{}的票|"
    "有没有{}的航班|给我订{}的飞机",
    "origin part": "从{}|从{}出发|从{}起飞|从{}",
    "destination part": "去{}|到{}|飞{}|飞往{}",
    "date part": "{}|{}",
    "tickets part": "{}个人|{}张",
    "several": "{}|{}吧|我想{}|打算{}",
    "origin": "{}|{}|{}出发|从{}起飞|我在{}|{}这边|就从{}走吧|应该是从{}|我人在{}|{}机场|"
    "出发地是{}|打{}走|{}吧|由{}出发",
    "destination": "{}|{}|打算去{}|想飞{}|要到{}去|我们去{}|就{}吧|嗯，{}|目的地是{}|前往{}|到{}|"
    "终点{}|我要飞到{}|{}吧",
    "date": "{}|{}|{}走|{}出发吧|最好是{}|就订{}的|{}可以|我{}有空|定在{}|{}怎么样|{}那天",
    "tickets": "{}|{}张|我们{}个人|一共{}位",
    "origin unasked": "我是从{}出发的|我们从{}起飞|哦，出发地是{}|顺便说下从{}走",
    "destination unasked": "我打算去{}|我们要飞{}|哦，是飞{}的|目的地是{}",
    "date unasked": "时间是{}|我{}走|日期定{}|哦，{}出发",
    "tickets unasked": "对了，要{}张票|我们有{}个人|一共{}个人|给我{}张|总共{}位乘客",
    "origin fix": "不是从{old}，是从{new}出发|说错了，从{new}走|出发地改成{new}|改从{new}出发|"
    "出发地写错了，是{new}|其实我从{new}出发|把{old}换成{new}|能改成从{new}走吗",
    "destination fix": "不去{old}了，去{new}|说错了，是去{new}|目的地改成{new}|改飞{new}|"
    "目的地写错了，是{new}|其实我要去{new}|把{old}换成{new}|能改成去{new}吗",
    "date fix": "日期改成{new}|换到{new}吧|不是{old}，是{new}|还是{new}走吧|日子错了，是{new}|"
    "推迟到{new}|能改到{new}吗|改{new}",
    "tickets fix": "改成{new}张|不对，是{new}个人|票要{new}张|换成{new}张票|其实是{new}个人|"
    "应该是{new}张|能改成{new}张吗|加到{new}张",
    "yes": "对，没错|好的，就这个|可以，订吧|嗯嗯|是的，确认|行，帮我订|没问题，订吧|就这样|都对|"
    "可以的|确认预订|好，下单吧|是这样",
    "no": "不对啊|不是这个|有问题，不对|搞错了|不，信息有误|这不对|不行，要改|有个地方错了",
    "aside": "行李能带多少？|能带宠物吗？|机上有网络吗？|能退票吗？|{}天气好不好？|{}会下雨吗？|"
    "世界杯谁赢了？|讲个笑话|几点值机？|能选座位吗？|{}冷不冷？",
    "distraction": "等一下|稍等啊|给我两分钟|等我三分钟|我问问小王|我先问一下李明|我姐姐住在{}|"
    "我同事是{}人|去年我去过{}|我以前在{}上学|我有三个孩子|我家有2只猫|周六是我生日|我周日要考试|"
    "不好意思，有人敲门|刚才接了个电话|听说{}很好玩|据说{}很贵|还没想好|不知道|我室友是{}的|"
    "我在{}长大|我很喜欢{}|{}的菜好吃|我等了五分钟了|我周五有个会|明天是我纪念日|我养了两条狗|"
    "老张在叫我|孩子哭了|我刚从{}回来|昨天下了一天雨",
    "near miss": "对吗？|这样没错吗？|能退票的话就订|如果有靠窗的就可以|也许吧|可能吧|让我想想|"
    "我再考虑一下|订好了吗？|确认了吗|好的，等一下|先别订|好贵啊|嗯，我看看|好像对|差不多|"
    "应该对吧|行，我问下老板|好，回头再说|可以再便宜点|对了，还有件事|知道了|好的我明天再定|"
    "是这样啊|嗯……|好久|行李呢",
    "origin name": "出发地|出发地不对|我要改出发地|改一下出发地",
    "destination name": "目的地|目的地错了|我要改目的地|改一下目的地",
    "date name": "日期|日期不对|我要改日期|改一下日期",
    "tickets name": "票数|张数不对|我要改票数|改一下票数",
    "city": "北京|上海|成都|杭州|哈尔滨|乌鲁木齐|东京|纽约|洛阳|绵阳|珠海|张家界",
    "day": "明天|后天|周三|星期四|3月20日|4月2号|五月九日|六月十四号",
    "count": "2|3|四|五|七|八",
}
#: What the days mean on Monday 1 March 2027, and the counts.
REFERENCE = "2027-03-01T10:00+00:00"
MEANINGS = {
    **dict.fromkeys(("tomorrow", "明天"), "2027-03-02"),
    **dict.fromkeys(("the day after tomorrow", "on Wednesday", "后天", "周三"), "2027-03-03"),
    **dict.fromkeys(("on Thursday", "星期四"), "2027-03-04"),
    **dict.fromkeys(("March 20", "3月20日"), "2027-03-20"),
    **dict.fromkeys(("April 2nd", "4月2号"), "2027-04-02"),
    **dict.fromkeys(("the 9th of May", "五月九日"), "2027-05-09"),
    **dict.fromkeys(("14 June", "六月十四号"), "2027-06-14"),
    "in ten days": "2027-03-11",
    "in two weeks": "2027-03-15",
    "four": "4",
    "five": "5",
    "seven": "7",
    "eight": "8",
    "one": "1",
    "四": "4",
    "五": "5",
    "七": "7",
    "八": "8",
    "一": "1",
}


def wording(lang: str, split: str) -> dict[str, list[str]]:
    """Return the alternatives of one language and split."""
    dev, test = (ENGLISH, CHINESE), (held_out_wording.ENGLISH, held_out_wording.CHINESE)
    entries = (test if split == "test" else dev)[lang == "zh"]
    return {name: text.split("|") for name, text in entries.items()}
