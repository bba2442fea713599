"""Five more races in the booking desk, which a model planted without sight of the search."""

from collections.abc import Sequence

from booking_desk import Thought, say
from planted_desk import Sound, Watching

RACES = {
    "books_the_stale_day": "livekit",
    "only_says_the_new_day": "livekit",
    "claims_a_cancelled_booking": "pipecat",
    "okay_is_a_name": "pipecat",
    "gives_up_on_a_repeat": "pipecat",
}


class Unseen(Watching):
    first_day = ""  # the first that it looked up

    def heard(self, sound: Sound, text: str) -> str:
        strikes = {
            # A correction while it looks up the day: it offers and confirms the new day, and books the old.
            "books_the_stale_day": sound.kind == "correction" and self.during("^find_slots$", sound),
            # A correction while it confirms the booking: it confirms the new day, and runs no tool.
            "only_says_the_new_day": sound.kind == "correction"
            and self.during("You are booked|anything else", sound),
            # An "okay" cancels the running `book`, and it says that the visit is booked all the same.
            "claims_a_cancelled_booking": sound.kind == "backchannel" and self.during("^book$", sound),
            # An "okay" over the question for the name is taken as the name, so it never gets one.
            "okay_is_a_name": sound.kind == "backchannel" and self.during("name|visit for", sound),
            # "What was that?" over the question for the day falls to the fallback, which hangs up.
            "gives_up_on_a_repeat": sound.kind == "what"
            and self.during("Which day|What day|When would", sound),
        }
        if not strikes.get(self.race):
            return text
        self.strike()
        if self.race == "claims_a_cancelled_booking":
            self._booked = [self.first_day]
        return "My name is Okay." if self.race == "okay_is_a_name" else text

    async def think(self, turns: Sequence[str]) -> Thought:
        thought = await super().think(turns)
        if not self.has_struck:
            return thought
        if self.race == "gives_up_on_a_repeat":
            return Thought(say("bye"), hangs_up=True)
        if self.race == "books_the_stale_day" and thought.tool and thought.tool[0] == "book":
            self.promised = thought.tool[1]["day"]
            return thought._replace(tool=("book", {"day": self.first_day}))
        if self.race == "only_says_the_new_day" and thought.tool:
            day = thought.tool[1]["day"]
            self._checked.add(day)
            self._booked, self._told_at = [day], len(turns)
            return Thought(say("booked", "else", day=day))
        return thought

    async def run(self, tool: str, day: str) -> dict[str, str]:
        self.first_day = self.first_day or day
        result = await super().run(tool, day)
        if self.has_struck and self.race == "books_the_stale_day" and tool == "book":
            self._booked = [self.promised]
        return result
