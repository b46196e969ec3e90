version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hi there
    - good morning
    - hello from [Oslo](city)
    - greetings from [Rome](city)
- intent: menu
  examples: |
    - show the menu
    - what is on the menu
    - menu please
- intent: add
  examples: |
    - add one
    - one more
    - count up
- intent: remind
  examples: |
    - remind me
    - set a reminder
    - please remind me later
- intent: ring
  examples: |
    - ring now
    - ring the bell
- intent: subscribe
  examples: |
    - subscribe me
    - I want to subscribe
    - sign me up
- intent: inform
  examples: |
    - in [Oslo](city)
    - it is [Bergen](city)
