version: "3.1"
stories:
- story: Paying
  steps: [intent: pay, action: pay_form, active_loop: pay_form, active_loop: null, action: utter_paid]
- story: Paying in the middle of a parcel
  steps:
  - intent: ship
  - action: ship_form
  - active_loop: ship_form
  - intent: pay
  - action: pay_form
  - active_loop: pay_form
  - active_loop: null
  - action: utter_paid
  - action: utter_ask_resume
  - intent: affirm
  - action: ship_form
  - active_loop: ship_form
