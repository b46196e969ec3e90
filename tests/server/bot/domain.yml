version: "3.1"
intents: [greet, menu, add, remind, ring, subscribe, inform]
entities: [seconds, city]
slots:
  count: {type: any, initial_value: 0, mappings: [type: custom]}
  address:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      conditions: [{active_loop: address_form, requested_slot: address}]
forms:
  address_form: {required_slots: [address]}
actions: [action_count, action_remind]
responses:
  utter_greet:
  - text: Hello!
  - {text: "Hello, web!", channel: socketio}
  utter_menu:
  - text: "Welcome.\n\nWhat now?"
    buttons: [{title: Add, payload: /add}]
    image: menu.png
  utter_ring: [text: Ring!]
  utter_ask_address: [text: "Your address?"]
  utter_subscribed: [text: Subscribed.]
