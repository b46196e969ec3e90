version: "3.1"
intents: [reserve, inform, affirm, deny]
entities: [number, time, name]
slots:
  guests: {type: float, influence_conversation: false, mappings: [{type: from_entity, entity: number}]}
  time: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: time}]}
  name: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: name}]}
  confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - {type: from_intent, intent: affirm, value: true, conditions: [{active_loop: table_form, requested_slot: confirmed}]}
    - {type: from_intent, intent: deny, value: false, conditions: [{active_loop: table_form, requested_slot: confirmed}]}
forms:
  table_form:
    required_slots: [guests, time, name, confirmed]
responses:
  utter_ask_guests: [text: "How many?"]
  utter_ask_time: [text: "When?"]
  utter_ask_name:
  - text: "Who is coming on {time}?"
    custom: {at: "{time}"}
  utter_ask_confirmed: [text: "{guests} on {time:%A %H:%M} for {name}?"]
  utter_done: [text: "Done."]
