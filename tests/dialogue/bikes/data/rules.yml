version: "3.1"
rules:
- {rule: greet, steps: [intent: greet, action: utter_greet]}
- {rule: thanks, steps: [intent: thanks, action: utter_thanks]}
- {rule: price, steps: [intent: ask_price, action: utter_price]}
- {rule: start, steps: [intent: rent_bike, action: rental_form, active_loop: rental_form]}
- rule: book
  condition: [active_loop: rental_form]
  steps: [action: rental_form, active_loop: null, slot_was_set: [requested_slot: null, confirmed: true], action: utter_booked, action: action_clear_form]
- rule: decline
  condition: [active_loop: rental_form]
  steps: [action: rental_form, active_loop: null, slot_was_set: [requested_slot: null, confirmed: false], action: utter_cancelled, action: action_clear_form]
