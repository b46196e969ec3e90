version: "3.1"
nlu:
- intent: greet
  examples: |
    - hi
    - hello
    - hey there
    - good morning
    - good evening
    - hiya
    - hello garden bot
    - howdy
    - hey
    - greetings
- intent: rent_bike
  examples: |
    - I want to rent a bike
    - rent a [mountain](bike_type) bike
    - I need [two](count) bikes for [tomorrow](date)
    - book an [electric](bike_type) bike on [Friday](date)
    - can I hire a bike
    - reserve [3](count) [city](bike_type) bikes
    - bike rental please
    - I'd like a [road](bike_type) bike at [Central Station](shop)
    - get me a bike from [Harbour](shop)
    - hire [four](count) bikes on [Saturday](date)
- intent: inform
  examples: |
    - [mountain](bike_type)
    - an [electric](bike_type) one
    - [city](bike_type) bike please
    - [two](count)
    - [5](count) bikes
    - [tomorrow](date)
    - on [Sunday](date)
    - at [Old Town](shop)
    - [Harbour](shop)
    - the [Central Station](shop) shop
    - [road](bike_type)
- intent: affirm
  examples: |
    - yes
    - yeah
    - sure
    - correct
    - yes please
    - ok
    - that's right
    - go ahead
- intent: deny
  examples: |
    - no
    - nope
    - no thanks
    - that's wrong
    - not really
    - no way
- intent: ask_price
  examples: |
    - how much does it cost
    - what's the price
    - is it expensive
    - what are your rates
    - price per day?
    - how much is a bike
    - what do you charge
- intent: thanks
  examples: |
    - thanks
    - thank you
    - cheers
    - many thanks
    - great, thanks
