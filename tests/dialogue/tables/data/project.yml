version: "3.1"
nlu:
- intent: reserve
  examples: |
    - book a table
    - I would like a table for 3
    - please reserve a table on Sunday at 6pm
    - can we get a table tomorrow
- intent: inform
  examples: |
    - 5 people
    - on Thursday at 6
    - tomorrow at 7pm
    - make it Sunday
    - [John](name)
    - the name is [Smith](name)
    - it is for [Ada Byron](name)
    - [Ann](name)
- intent: affirm
  examples: |
    - yes
    - sure
    - yes please
- intent: deny
  examples: |
    - no
    - no thanks
    - no, don't book it
rules:
- rule: start
  steps: [intent: reserve, action: table_form, active_loop: table_form]
- rule: end
  condition: [active_loop: table_form]
  steps:
  - action: table_form
  - active_loop: null
  - slot_was_set: [requested_slot: null]
  - action: utter_done
