version: "3.1"
nlu:
- intent: greet
  examples: |
    - hi
    - hello
    - hey there
    - good morning
- intent: report
  examples: |
    - I want to report a problem
    - open a ticket
    - please open a [high](priority) priority ticket
    - something is broken
    - I have an incident to report
- intent: inform
  examples: |
    - [low](priority)
    - [medium](priority)
    - [high](priority) priority
    - it is [low](priority)
    - [ORD-12345](order_id)
    - it's [ORD-55012](order_id)
    - order [ORD-90031](order_id)
    - [25](age)
    - I am [25](age)
    - I'm [25](age) years old
    - the [minimum](amount-of-money)
    - my address is ada@example.com
    - $50
- intent: affirm
  examples: |
    - yes
    - yes please
    - sure
    - that is correct
    - correct
- intent: deny
  examples: |
    - no
    - no thanks
    - nope
    - I won't tell you
- intent: cancel_order
  examples: |
    - cancel my order
    - I want to cancel an order
    - please cancel my purchase
    - withdraw my order
- intent: register
  examples: |
    - create an account
    - I want to register
    - sign me up
- intent: pay
  examples: |
    - I want to pay
    - pay my bill
    - let me settle the invoice
- intent: ship
  examples: |
    - ship a parcel
    - I want to send a package
    - I have a parcel to ship
- intent: send_from
  examples: |
    - from [Oslo](city)
    - it leaves from [Rome](city)
    - pick it up in [Lima](city)
- intent: send_to
  examples: |
    - to [Oslo](city)
    - it goes to [Rome](city)
    - deliver it to [Lima](city)
- intent: choose_plan
  examples: |
    - the [basic](plan) plan
    - I choose [premium](plan)
    - I'll take the [premium](plan) plan
- intent: offers
  examples: |
    - what are your offers?
    - show me the deals
    - any special offers?
- intent: haggle
  examples: |
    - give me a discount
    - can you lower the price?
    - that is too expensive
- regex: order_id
  examples: |
    - ORD-\d{5}
