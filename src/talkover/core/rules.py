"""The thresholds that define talkover's own figures. The published rules keep theirs beside their code.

Each says where it comes from. "Reasoned" follows from how people talk. "Tuned" was fitted on one of:

- the booking bots: benchmarks/workflow.py
- the planted faults: the tuning half of benchmarks/faults.py
- the real calls: benchmarks/recorded_accuracy.py

Stored moments are worked out again when any of these changes.
"""

from dataclasses import asdict, dataclass

from talkover.core.errors import InputError
from talkover.core.files import digest

# Speech

BLIP_S = 0.2  # a lone sound shorter than this is no word. Reasoned
LONE_S = 0.4  # a sound this far from any other of its side stands alone. Reasoned
LONGEST_STRAY_S = 0.7  # a longer sound of an agent's is speech, however faint. Tuned on the real calls
FAINT_FOR_AN_AGENT_DB = 15.0  # under the speech on both sides of a stray sound. Tuned on the real calls
FAINT_FOR_A_CALLER_DB = 20.0  # under their louder phrases. Tuned on the real calls
USUAL_VOICE_DB = -20.0  # of its louder syllables, as synthesisers and telephone lines have it. Reasoned
SHORT_SOUND_S = 1.0  # such as "mm-hmm". As in LISTENER-BENCH
REPLY_PAUSE_S = 1.6  # between a reply's sentences: 1.5 s, and the faint edges of its words. Reasoned
UNBROKEN_S = 0.25  # no agent takes a shorter gap for the end of a turn. Reasoned
REPLY_GAP_S = 0.5  # a live agent's speech with shorter gaps is one stretch. As in Cekura's benchmark
LONGEST_ACKNOWLEDGEMENT_S = 3.0  # anything longer has words that the recogniser missed. Reasoned
COLLISION_S = 1.0  # two sides that begin a call this close together began at once. Tuned on the real calls

# Waits

STOPPING_S = 0.6  # speech that ends this soon after the caller's turn does not answer it. Tuned on the faults
SLOWEST_STOP_S = 2.0  # an agent that talks on for this long was not stopped. Tuned on the faults
LEAST_UNANSWERED_S = 2.2  # a caller who goes on sooner had only paused. Tuned on the real calls
TIMES_USUAL_WAIT = 2.0  # and so had one who goes on within this many of the agent's usual waits. Reasoned
GONE_SILENT_S = 10.0  # one unanswered turn shows a dead agent if the silence lasts this long. Reasoned
LIVE_DEAD_AIR_S = 4.5  # a reply after 3 s is a miss already, and an unsure detector waits that long. Reasoned
WENT_ON_S = 1.5  # a caller who speaks again this soon into a reply had not finished. Tuned on the real calls
LONGEST_PAUSE_S = 5.0  # of a caller, within a turn. Reasoned

# Words

LATE_TRANSCRIPT_S = 2.0  # after its sound. Reasoned
SLOWEST_LETTERS_A_S = 5  # Reasoned
USUAL_LETTERS_A_S = 12  # Reasoned
FASTEST_LETTERS_A_S = 20  # Reasoned
PACE_VARIES = 1.25  # from one of an agent's replies to another. Tuned on the booking bots
SPARE_LETTERS = 8  # since a short sentence is said quickly. Tuned on the booking bots

# An agent's own events
EVENT_LAG_S = 0.2  # an event may come this long after the sound that it led to. Reasoned
LEAST_TOOL_WAIT_S = 0.5  # a silence for a tool, after which the speech before it was a holding line. Reasoned

# A platform's log

LOG_OFFSET_S = 3.0  # by which its clock may be off the recording's. Reasoned
LOG_SLACK_S = 0.5  # and each of its times beyond that. Reasoned

# An agent that gets slower

LEAST_REPLIES_FOR_A_TREND = 4  # Reasoned
SMALL_RISE_S = 0.5  # Tuned on the faults
SMALL_RISE_BY_CHANCE = 0.0002  # how seldom chance may give a trend like it. Tuned on the faults
LARGE_RISE_S = 1.0  # Tuned on the faults
LARGE_RISE_BY_CHANCE = 0.002  # Tuned on the faults

# Holding lines, where no words tell

SHORT_REPLY_S = 2.4  # the live caller takes a longer one for an answer. Tuned on the booking bots
SAME_LINE_S = 0.1  # replies this close in length may be one recorded line. Tuned on the booking bots
LONGEST_HOLDING_LINE_S = 3.0  # Tuned on the real calls
ANSWER_TIMES_LONGER = 1.25  # than the holding line. Tuned on the real calls
SHORTEST_ANSWER_S = 1.6  # "Are you still there?" is shorter. Reasoned
AFTER_HOLDING_LINE_S = 5.0  # a caller who was asked to wait does so for this long. Reasoned
LONGEST_THINKING_S = 15.0  # by then a caller has answered a question, or the agent has asked again. Reasoned

# The end of a call

LONGEST_GOODBYE_S = 1.2  # of a caller whose words are not known. Reasoned
LAST_WAIT_S = 4.0  # a recording runs on this long after a turn that needs no reply. Tuned on the real calls
LAST_WAIT_AFTER_GOODBYE_S = 8.0  # and for this long after one that may be a goodbye. Tuned on the real calls
LEAST_UNPLAYED_S = 0.3  # a hang-up with less speech still to play cuts off no word. Reasoned
AT_ONCE_S = 0.15  # a cut and a hang-up this close together are one event. Tuned on the faults
HAND_OVER_S = 1.0  # the least silence before another voice takes the agent's side. Reasoned
LEAST_VOICE_S = 2.5  # less speech says too little of whose voice it is. Tuned on the real calls
AFTER_GOODBYE_S = 3.0  # an agent that hangs up later, in the caller's turn, had not said goodbye. Reasoned

# Stops. All are tuned on the booking bots, unless they say otherwise.

YIELD_SILENCE_S = 0.8  # longer than a pause between sentences. Reasoned
YIELD_WITHIN_S = 3.0  # a later silence is no reaction to the sound. Reasoned
DEAD_AIR_AFTER_STOP_S = 10.0  # Reasoned
SUDDEN_DB = -6.0  # speech that ends this near the voice's own level was cut. Finished words fade to about -20
FADED_DB = -12.0  # an ending above this hints at a cut
OVER_OWN_DB = 2.5  # a cut must also be this much louder than the agent's own endings
SUDDEN_SILENCE_S = 0.3  # the least silence after a cut
RESTART_S = 0.5  # the least silence before a reply that is begun again
LEAST_CHANCE_S = 0.75  # to stop in, for an agent that has shown no sign of stopping
QUICKEST_REACTION_S = 0.15  # no agent reacts sooner
CLEARED_IN_BREATH_S = 0.6  # a clear this far into a silence may still be what made it last
DISCARDED_S = 0.25  # more than a real-time stream has queued
SAME_DELAY_S = 0.2  # two stops this alike in their delay are the same reaction
OTHER_PLACE_S = 0.35  # two stops this far apart in their replies are not one line's end
SAME_LENGTH_S = 0.02  # two replies this alike in length are the same line
SHORTEST_PAUSE_S = 0.4  # that a sound can be seen to cause
SAME_START_S = 0.1  # two such pauses begin this alike
SAME_SILENCE_S = 0.3  # and last this alike
NEARLY_ALL = 0.9  # of its usual answer
CUT_SHORT = 0.7  # likewise
FAR_SHORT = 0.5  # likewise
LONG_ANSWER_S = 10.0  # answers this long all run their length, unless something stops them

VERSION = digest({name: value for name, value in dict(globals()).items() if name.isupper()})

_MAX_SETTING_S = 60


@dataclass(frozen=True)
class Rules:
    """Those that the user of `analyze` can set. All are tuned on the real calls."""

    join_s: float = 0.75  # one side's speech with shorter gaps is one stretch
    backchannel_s: float = SHORT_SOUND_S  # with no words to go by, a longer sound is a cut-in
    late_backchannel_s: float = 0.3  # after the agent's end
    stop_within_s: float = 3.0
    dead_air_s: float = 3.0

    def __post_init__(self) -> None:
        for name, seconds in asdict(self).items():
            if not 0 <= seconds <= _MAX_SETTING_S:
                flag = "--" + name.removesuffix("_s").replace("_", "-")
                raise InputError(f"{flag} cannot be {seconds:g}. Choose from 0 to {_MAX_SETTING_S} seconds.")

    def __str__(self) -> str:
        return ",".join(f"{name.removesuffix('_s')}={seconds:g}s" for name, seconds in asdict(self).items())
