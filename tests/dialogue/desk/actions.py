"""The help desk's actions, for a rasa-sdk server. They ran when Rasa was recorded."""

from rasa_sdk import Action, FormValidationAction
from rasa_sdk.events import ActionExecuted, AllSlotsReset, SessionStarted, SlotSet
from rasa_sdk.interfaces import ActionExecutionRejection


class SessionStart(Action):
    def name(self):
        return "action_session_start"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="The desk is open.")
        return [SessionStarted(), ActionExecuted("action_listen")]


class Announce(Action):
    def name(self):
        return "action_announce"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="Let me take that down.")
        return []


class ValidateTicket(FormValidationAction):
    def name(self):
        return "validate_ticket_form"

    def validate_email(self, value, dispatcher, tracker, domain):
        if value.startswith("nobody"):
            dispatcher.utter_message(text="I don't know that address.")
            return {"email": None}
        return {"email": value}


class OpenTicket(Action):
    def name(self):
        return "action_open_ticket"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text=f"Opened, confirmed with {tracker.get_slot('confirm')!r}.")
        return [AllSlotsReset()]


class Offer(Action):
    def name(self):
        return "action_offer"

    def run(self, dispatcher, tracker, domain):
        more = [{"title": "Haggle", "payload": "/haggle"}]
        dispatcher.utter_message(response="utter_offer", buttons=more)
        dispatcher.utter_message(elements=[{"title": "Mug", "subtitle": "Blue", "buttons": more}])
        dispatcher.utter_message(response="utter_unknown")
        return [SlotSet("undeclared", 1)]


class Haggle(Action):
    def name(self):
        return "action_haggle"

    def run(self, dispatcher, tracker, domain):
        raise ActionExecutionRejection(self.name())
