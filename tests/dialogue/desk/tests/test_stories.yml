# Only the user's turns count here: the recording has what Rasa does after each.
version: "3.1"
stories:
- story: Validation after an action has spoken, and a bool slot that holds "yes"
  steps:
  - {intent: report, entities: [email: nobody@example.com, priority: high]}
  - {intent: inform, entities: [email: ada@example.com]}
  - {intent: inform, user: the printer is on fire}
  - intent: affirm
- story: A restart runs the project's own session start
  steps: [intent: greet, intent: restart, intent: greet]
- story: Elements, more buttons, an undeclared slot, an unknown response and a rejection
  steps: [intent: offers, intent: haggle, intent: greet]
- story: Two slots on one entity, told apart by the intent
  steps:
  - intent: ship
  - {intent: send_to, entities: [city: Rome]}
  - {intent: send_from, entities: [city: Oslo]}
- story: Two rules that differ by an entity's value
  steps:
  - {intent: choose_plan, entities: [plan: premium]}
  - {intent: choose_plan, entities: [plan: basic]}
- story: The author's story for a form that another has replaced
  steps:
  - intent: ship
  - intent: pay
  - {intent: inform, entities: [amount-of-money: 20]}
  - intent: affirm
- story: The two-stage fallback ends in an intent
  steps: [intent: nlu_fallback, intent: out_of_scope, intent: greet]
- story: The two-stage fallback gives up
  steps: [intent: nlu_fallback, intent: out_of_scope, intent: nlu_fallback, intent: out_of_scope]
