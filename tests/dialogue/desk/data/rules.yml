version: "3.1"
rules:
- {rule: Greet, steps: [intent: greet, action: utter_greet]}
- {rule: Offers, steps: [intent: offers, action: action_offer]}
- {rule: Haggle, steps: [intent: haggle, action: action_haggle]}
- rule: Basic
  steps: [{intent: choose_plan, entities: [plan: basic]}, action: utter_basic]
- rule: Premium
  steps: [{intent: choose_plan, entities: [plan: premium]}, action: utter_premium]
- rule: Clarify
  steps:
  - intent: nlu_fallback
  - action: action_two_stage_fallback
  - active_loop: action_two_stage_fallback
- rule: Start a ticket
  steps: [intent: report, action: action_announce, action: ticket_form, active_loop: ticket_form]
- rule: Insist on the address
  condition: [active_loop: ticket_form]
  steps: [intent: deny, action: utter_email_needed, action: ticket_form, active_loop: ticket_form]
- rule: Open the ticket
  condition: [active_loop: ticket_form]
  steps: [action: ticket_form, active_loop: null, action: action_open_ticket]
- {rule: Start cancelling, steps: [intent: cancel_order, action: cancel_form, active_loop: cancel_form]}
- rule: Cancel the order
  condition: [active_loop: cancel_form]
  steps: [action: cancel_form, active_loop: null, action: utter_order_cancelled]
- {rule: Start an account, steps: [intent: register, action: account_form, active_loop: account_form]}
- rule: Register
  condition: [active_loop: account_form]
  steps: [action: account_form, active_loop: null, action: utter_registered]
- {rule: Start paying, steps: [intent: pay, action: pay_form, active_loop: pay_form]}
- {rule: Start a parcel, steps: [intent: ship, action: ship_form, active_loop: ship_form]}
- rule: Ship
  condition: [active_loop: ship_form]
  steps: [action: ship_form, active_loop: null, action: utter_shipped]
