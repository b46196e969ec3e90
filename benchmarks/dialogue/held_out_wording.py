"""The simulated user's ``test`` wording. Written by a language model, before the last tuning.

The assistant is developed against `wording` only. Do not tune on this file: once a rule has been
changed for one of its lines, move it there and write a new one.
"""

ENGLISH = {
    "open": "hi, I'd like to buy a plane ticket|could I book a flight with you|I need to fly|"
    "looking to book a flight|can you sort out a flight for me?|flight booking please",
    "open with": "I need a plane ticket {}|can I book a flight {}?|get me a flight {}|"
    "we'd like to fly {}|looking for flights {}|hello, I'd like a flight {}, thanks",
    "origin part": "from {}|leaving from {}|departing from {}",
    "destination part": "to {}|flying to {}|over to {}",
    "date part": "{}|departing {}",
    "tickets part": "for {} people|with {} seats",
    "several": "{}|it would be {}|I'd be going {}|let me see, {}|ideally {}",
    "origin": "{}|from {}|{} airport|I'd be leaving from {}|we're in {} right now|it's {}|"
    "the departure city is {}|{} please|I start in {}|er, from {}",
    "destination": "{}|to {}|I'd like to go to {}|we want to visit {}|it's {}|{} please|"
    "I'm travelling to {}|the destination is {}|I'm off to {}|oh, {}",
    "date": "{}|ideally {}|{} please|{} works for me|I want to fly {}|can we do {}?|"
    "preferably {}|{}, if there's a seat",
    "tickets": "{}|{} tickets|{} please|there are {} of us|for {} people",
    "origin unasked": "I'd be flying from {}|oh and I leave from {}|we're departing from {}",
    "destination unasked": "I want to go to {}|oh and I'm flying to {}|we're going to {}",
    "date unasked": "I'd like to fly {}|we need to leave {}|and the date is {}",
    "tickets unasked": "oh and I need {} seats|it's for {} people|we need {} tickets",
    "origin fix": "my mistake, I leave from {new}|actually from {new}|"
    "can you switch the origin to {new}?|I said {old} but I'm leaving from {new}|"
    "make the departure city {new}",
    "destination fix": "my mistake, I'm going to {new}|actually to {new}|"
    "can you switch the destination to {new}?|I want to go to {new} instead of {old}|"
    "make the destination {new}",
    "date fix": "my mistake, it's {new}|actually {new}|could you change the day to {new}?|"
    "sorry, I meant {new}|let's go {new} instead",
    "tickets fix": "actually {new} tickets|my mistake, {new} passengers|"
    "can you make it {new} seats?|I need {new} tickets, not {old}",
    "yes": "yes|yes, that's all correct|yep, book it|go ahead and book|that's perfect, thanks|"
    "ok|yes please book it|all good",
    "no": "no|nope, something's off|that isn't right|no, I need to change something",
    "aside": "what's the baggage allowance?|am I allowed to bring my dog?|"
    "is there internet on board?|"
    "what if I need a refund?|how's the weather in {}?|what currency do they use in {}?|"
    "do I need a visa for {}?|are you a real person?|what time is it in {}?|do you take PayPal?|"
    "how far is {} from the sea?|is {} safe at night?",
    "distraction": "two secs, the kettle is boiling|gimme 10 minutes|hold on, Olivia is calling|"
    "I'll just text Marcus first|my grandparents retired to {}|our company has an office in {}|"
    "I grew up in {}|{} has a great football team|I love {} in spring|I've flown with you 6 times|"
    "my phone is at 5 percent|I'm 34 by the way|I've been waiting for 3 hours|"
    "the dentist wants to see me on Tuesday|yesterday was a nightmare|Fridays are always hectic|"
    "ugh, Monday mornings|sorry, the cat walked on the keyboard|brb|one sec|"
    "Hannah usually books these for me|thanks, Alex|I can't decide|let me find my calendar|"
    "my last flight to {} was delayed|I just watched a film about {}|this is taking 2 ages|"
    "we have a meeting at 4",
    "near miss": "is this the cheapest one?|would that be correct?|yes, provided there's a meal|"
    "only if it's a direct flight|I suppose, but let me double-check|hmm, ok, wait|almost|"
    "I think so?|not yet|sounds good, I'll get back to you|did you book it already?|"
    "yeah, no|ok, give me a second|great, can I think about it overnight?|"
    "right, I need to ask Nina|sure, when I have my card|looks fine so far, hang on|"
    "so that's everything?|okay, how much is it?|I guess I could",
    "origin name": "the departure city|origin please|it's the origin|the origin needs changing",
    "destination name": "my destination|destination please|it's the destination",
    "date name": "the travel date|date please|it's the date|the day is wrong",
    "tickets name": "the seats|how many tickets|number of passengers",
    "city": "London|Madrid|Buenos Aires|Toronto|Seoul|Istanbul|Riga|Valencia|Santa Fe|Addis Ababa|"
    "Gothenburg|Hanoi",
    "day": "tomorrow|on Wednesday|on Thursday|March 20|April 2nd|14 June|in two weeks",
    "count": "2|3|four|five|seven",
}
CHINESE = {
    "open": "你好，我想买张机票|能帮我订个航班吗|我需要订飞机票|订一下机票",
    "open with": "我想买{}的飞机票|帮我看看{}的航班|你好，订{}的机票|需要{}的机票",
    "origin part": "从{}|从{}出发",
    "destination part": "去{}|到{}|飞{}",
    "date part": "{}",
    "tickets part": "{}个人|{}张",
    "several": "{}|是{}|我要{}",
    "origin": "{}|从{}|从{}走|我从{}出发|是{}|{}吧|我们现在在{}",
    "destination": "{}|去{}|到{}|我要去{}|是{}|目的地是{}|飞{}吧",
    "date": "{}|{}吧|{}的|我想{}走|{}可以吗|就{}",
    "tickets": "{}|{}张票|{}个人|要{}张",
    "origin unasked": "对了，我从{}出发|我们是从{}走",
    "destination unasked": "对了，我要去{}|我们是去{}",
    "date unasked": "我想{}出发|日期是{}",
    "tickets unasked": "我要{}张票|一共{}个人",
    "origin fix": "弄错了，是从{new}出发|出发地换成{new}|不好意思，应该从{new}走",
    "destination fix": "弄错了，是去{new}|目的地换成{new}|不好意思，应该去{new}",
    "date fix": "弄错了，是{new}|改到{new}|时间换成{new}吧",
    "tickets fix": "弄错了，要{new}张|改为{new}张票|应该是{new}个人",
    "yes": "是的|好，订吧|对的|没问题|确认预订|可以的，谢谢",
    "no": "不对|不是的|不，信息有误|不行，要改",
    "aside": "可以托运几件行李？|小狗能上飞机吗？|飞机上能上网吗？|退票怎么办？|{}天气怎么样？|"
    "{}有什么好吃的？|去{}要签证吗？|你是真人吗？",
    "distraction": "稍等，我接个电话|等我五分钟|我跟张伟商量一下|我爷爷老家在{}|我们公司在{}有分部|"
    "我是在{}长大的|{}的夏天很热|我坐过6次你们的飞机|手机只剩5格电了|我今年34岁|"
    "我都等了3个小时了|周二我要看牙医|昨天真是累死了|不好意思，孩子在哭|马上回来|"
    "平时都是小刘帮我订|我还没决定|我看一下日历",
    "near miss": "这是最便宜的吗？|这样就可以了吗|有餐食的话就订|是直飞才行|应该吧，我再核对一下|"
    "差不多|好像是吧|还不行|好的，我回头再说|已经订了吗？|行，稍等|可以明天再决定吗|好，多少钱？",
    "origin name": "出发地要改|是出发地|换个出发地",
    "destination name": "目的地要改|是目的地|换个目的地",
    "date name": "日期要改|是日期|换个日期",
    "tickets name": "票数要改|是票数|改票数",
    "city": "广州|深圳|西安|昆明|伦敦|首尔|桂林|大理|齐齐哈尔|温州",
    "day": "明天|后天|周三|星期四|3月20日|4月2号|五月九日",
    "count": "2|3|四|五|七",
}
