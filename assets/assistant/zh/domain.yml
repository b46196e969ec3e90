# A flight and weather assistant in Chinese. It books nothing, and its forecast is made up.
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
    names: [出发地, 起点]
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, role: origin, conditions: [active_loop: flight_form]}
  destination:
    type: text
    names: [目的地, 终点]
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, role: destination, conditions: [active_loop: flight_form]}
  date:
    type: text
    names: [日期, 时间]
    influence_conversation: false
    allow_dontcare: true
    mappings:
    - {type: from_entity, entity: date, conditions: [active_loop: flight_form]}
  tickets:
    type: float
    initial_value: 1
    min_value: 1
    max_value: 9
    names: [票数, 张数, 人数]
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
    names: [城市]
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: city, conditions: [active_loop: weather_form]}
  day:
    type: text
    initial_value: 今天
    names: [日期]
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
  - text: "您好！我可以帮您订机票或查天气。"
  - text: "您好！要订机票，还是查天气？"
  utter_goodbye:
  - text: "再见！"
  utter_welcome:
  - text: "不客气。"
  utter_help:
  - text: "我可以订机票、查天气。试试说“帮我订明天去北京的机票”。"
  utter_ask_origin:
  - text: "您从哪里出发？"
  utter_ask_destination:
  - text: "您要去哪里？"
  utter_ask_date:
  - text: "哪天出发？"
  utter_ask_tickets:
  - text: "要几张票（1 到 9 张）？"
  utter_ask_confirmed:
  - condition: [{type: slot, name: tickets, value: 1}]
    text: "从{origin}到{destination}，日期 {date}，一张票。确认预订吗？"
    buttons: &yes_or_no
    - {title: "确认", payload: /affirm}
    - {title: "不对", payload: /deny}
  - text: "从{origin}到{destination}，日期 {date}，{tickets} 张票。确认预订吗？"
    buttons: *yes_or_no
  utter_ask_change:
  - text: "您想修改哪一项？"
  utter_booked:
  - text: "已预订：从{origin}到{destination}，日期 {date}，{tickets} 张票。"
  utter_cancelled:
  - text: "好的，已取消。"
  utter_ask_city:
  - text: "查哪个城市？"
  utter_ask_day:
  - text: "查哪一天？"
  utter_weather:
  - text: "{city}，{day}：晴，21 °C（虚构的预报）。"
  utter_anything_else:
  - text: "还有什么可以帮您？"

# A booking that was left half done is not offered again in the next session.
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
