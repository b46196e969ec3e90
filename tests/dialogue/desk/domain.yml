# A help desk that Rasa 3.6 trains too. rasa_recording.jsonl.xz is what Rasa does with it.
version: "3.1"
intents:
- greet
- report
- inform
- affirm
- deny
- cancel_order
- register
- pay
- ship
- send_from
- send_to
- choose_plan
- offers
- haggle
entities: [email, priority, order_id, age, number, amount-of-money, city, plan]
slots:
  email:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: email}]
  priority:
    type: categorical
    values: [low, medium, high]
    influence_conversation: false
    mappings: [{type: from_entity, entity: priority}]
  description:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_text, conditions: [{active_loop: ticket_form, requested_slot: description}]}
  confirm:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: "yes"
      conditions: [{active_loop: ticket_form, requested_slot: confirm}]
  order_id:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: order_id}]
  age:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: age}]
  licences:
    type: float
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: number
      conditions: [{active_loop: account_form, requested_slot: licences}]
  amount:
    type: any
    mappings: [{type: from_entity, entity: amount-of-money}]
  source:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: city, intent: send_from}]
  target:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: city, intent: send_to}]
  plan:
    type: categorical
    values: [basic, premium]
    mappings: [{type: from_entity, entity: plan}]
forms:
  ticket_form:
    required_slots: [email, priority, description, confirm]
  cancel_form:
    required_slots: [order_id]
  account_form:
    required_slots: [age, licences]
  pay_form:
    required_slots: [amount]
  ship_form:
    required_slots: [source, target]
actions:
- action_session_start
- action_announce
- action_open_ticket
- action_offer
- action_haggle
- action_query_knowledge_base
- validate_ticket_form
responses:
  utter_greet:
  - {text: "Hello over REST.", channel: collector}
  - text: "Hello."
  utter_ask_email: [text: "Your e-mail address?"]
  utter_email_needed: [text: "I need the address to write back."]
  utter_ask_priority: [text: "Which priority?"]
  utter_ask_description: [text: "What is wrong?"]
  utter_ask_confirm: [text: "Shall I open the ticket?"]
  utter_ask_order_id: [text: "Which order?"]
  utter_order_cancelled: [text: "{order_id} is cancelled."]
  utter_ask_age: [text: "How old are you?"]
  utter_ask_licences: [text: "How many?"]
  utter_registered: [text: "Age {age}, {licences} licences."]
  utter_ask_amount: [text: "How much?"]
  utter_paid: [text: "Paid {amount}."]
  utter_ask_source: [text: "From where?"]
  utter_ask_target: [text: "To where?"]
  utter_shipped: [text: "{source} to {target}."]
  utter_ask_resume: [text: "Shall we go back to the parcel?"]
  utter_basic: [text: "Basic it is."]
  utter_premium: [text: "Premium it is."]
  utter_offer:
  - text: "Our offers:"
    buttons: [{title: Basic, payload: '/choose_plan{{"plan": "basic"}}'}]
  utter_ask_rephrase: [text: "In other words?"]
  utter_default: [text: "Pardon?"]
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
