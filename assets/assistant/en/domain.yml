# A flight and weather assistant. It books nothing, and its forecast is made up.
version: "3.1"

intents:
- book_flight
- ask_weather
- inform
- affirm
- deny
- cancel
- greet
- goodbye
- thanks
- ask_help

entities:
- city:
    roles: [origin, destination]
- date
- tickets

slots:
  origin:
    type: text
    names: [origin, departure city]
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, role: origin, conditions: [active_loop: flight_form]}
  destination:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, role: destination, conditions: [active_loop: flight_form]}
  date:
    type: text
    names: [date, day]
    influence_conversation: false
    allow_dontcare: true
    mappings:
    - {type: from_entity, entity: date, conditions: [active_loop: flight_form]}
  tickets:
    type: float
    initial_value: 1
    min_value: 1
    max_value: 9
    names: [number of tickets, tickets, seats, passengers]
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: tickets, conditions: [active_loop: flight_form]}
  confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions: [{active_loop: flight_form, requested_slot: confirmed}]
  city:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, conditions: [active_loop: weather_form]}
  day:
    type: text
    initial_value: today
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: date, conditions: [active_loop: weather_form]}
  # Rules can tell whether the confirmation is the open question.
  requested_slot:
    type: categorical
    values: [confirmed]
    mappings: [type: custom]

forms:
  flight_form:
    ignored_intents: [ask_weather]
    required_slots: [origin, destination, date, tickets, confirmed]
  weather_form:
    ignored_intents: [book_flight]
    required_slots: [city, day]

responses:
  utter_greet:
  - text: "Hello! I can book a flight or tell you the weather."
  - text: "Hi! Shall I book a flight, or look up the weather?"
  utter_goodbye:
  - text: "Goodbye!"
  utter_welcome:
  - text: "You're welcome."
  utter_help:
  - text: "I can book a flight or tell you the weather. Try \"Book a flight to Beijing tomorrow\"."
  utter_ask_origin:
  - text: "Where are you leaving from?"
  utter_ask_destination:
  - text: "Where are you flying to?"
  utter_ask_date:
  - text: "On which day?"
  utter_ask_tickets:
  - text: "How many tickets, from 1 to 9?"
  utter_ask_confirmed:
  - condition: [{type: slot, name: tickets, value: 1}]
    text: "One ticket from {origin} to {destination}, date {date}. Shall I book it?"
    buttons: &yes_or_no
    - {title: "Yes", payload: /affirm}
    - {title: "No", payload: /deny}
  - text: "{tickets} tickets from {origin} to {destination}, date {date}. Shall I book them?"
    buttons: *yes_or_no
  utter_ask_change:
  - text: "What would you like to change?"
  utter_booked:
  - text: "Booked: {origin} to {destination}, date {date}, tickets {tickets}."
  utter_cancelled:
  - text: "All right, I have cancelled that."
  utter_ask_city:
  - text: "For which city?"
  utter_ask_day:
  - text: "For which day?"
  utter_weather:
  - text: "{city}, {day}: sunny and 21 °C (a made-up forecast)."
  utter_anything_else:
  - text: "Is there anything else that I can do?"

# A booking that was left half done is not offered again in the next session.
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
