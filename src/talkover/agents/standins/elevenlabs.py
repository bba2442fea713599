"""The server's side of ElevenLabs Agents."""

from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm


class ElevenLabsSide(ServerSide):
    agent = "elevenlabs:stand-in"
    _event_id = 1

    def read(self, message: Message) -> Pcm:
        match read_json(message):
            case {"user_audio_chunk": audio}:
                return self.caller_stream.samples(from_base64(audio))
            case {"type": "conversation_initiation_client_data"}:
                self.started = True
                metadata = {
                    "conversation_id": "conv_1",
                    "user_input_audio_format": f"pcm_{self.input_rate}",
                    "agent_output_audio_format": f"pcm_{self.output_rate}",
                }
                self.send(
                    {
                        "type": "conversation_initiation_metadata",
                        "conversation_initiation_metadata_event": metadata,
                    }
                )
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        audio = {"audio_base_64": to_base64(pcm_bytes(samples)), "event_id": self._event_id}
        self.send({"type": "audio", "audio_event": audio})

    def end_reply(self) -> None:
        self._event_id += 1

    def interrupt(self) -> None:
        self._event_id += 1
        self.send({"type": "interruption", "interruption_event": {"event_id": self._event_id}})
