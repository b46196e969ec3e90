version: "3.1"
intents: [greet, rent_bike, inform, affirm, deny, ask_price, thanks]
entities: [bike_type, count, date, shop]
slots:
  bike_type: {type: categorical, values: [mountain, electric, city, road], influence_conversation: false, mappings: [{type: from_entity, entity: bike_type}]}
  count: {type: float, min_value: 1, max_value: 10, influence_conversation: false, mappings: [{type: from_entity, entity: count}]}
  date: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: date}]}
  shop: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: shop}]}
  name: {type: text, influence_conversation: false, mappings: [{type: from_text, conditions: [{active_loop: rental_form, requested_slot: name}]}]}
  confirmed:
    type: bool
    mappings:
    - {type: from_intent, intent: affirm, value: true, conditions: [{active_loop: rental_form, requested_slot: confirmed}]}
    - {type: from_intent, intent: deny, value: false, conditions: [{active_loop: rental_form, requested_slot: confirmed}]}
forms:
  rental_form: {required_slots: [bike_type, count, date, shop, name, confirmed]}
responses:
  utter_greet: [{text: "Hello! I rent out bikes."}]
  utter_thanks: [{text: "You're welcome."}]
  utter_price: [{text: "Bikes are 15 euros a day."}]
  utter_ask_bike_type:
  - text: Which kind of bike?
    buttons:
    - {title: Mountain, payload: '/inform{{"bike_type": "mountain"}}'}
    - {title: Electric, payload: '/inform{{"bike_type": "electric"}}'}
  utter_ask_count: [{text: "How many bikes?"}]
  utter_ask_date: [{text: "For which day?"}]
  utter_ask_shop: [{text: "Which shop?"}]
  utter_ask_name: [{text: "Under what name?"}]
  utter_ask_confirmed: [{text: "{count} {bike_type} bike(s) on {date} at {shop} for {name}. Book it?"}]
  utter_booked: [{text: "Booked: {count} {bike_type}, {date}, {shop}, {name}."}]
  utter_cancelled: [{text: "Nothing booked."}]
