version: "3.1"
rules:
- {rule: Greet, steps: [intent: greet, action: utter_greet]}
- {rule: Menu, steps: [intent: menu, action: utter_menu]}
- {rule: Add, steps: [intent: add, action: action_count]}
- {rule: Remind, steps: [intent: remind, action: action_remind]}
- {rule: Ring, steps: [intent: ring, action: utter_ring]}
- {rule: Subscribe, steps: [intent: subscribe, action: address_form, active_loop: address_form]}
- rule: Subscribed
  condition: [active_loop: address_form]
  steps: [action: address_form, active_loop: null, action: utter_subscribed]
