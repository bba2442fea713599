"""Packets on made-up clocks: what is played, what is counted, and which moments that spoils."""

import random
import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import moments

import talkover
from talkover.agents.interface import PacketFault
from talkover.agents.local import LocalAgent, LocalOptions
from talkover.agents.rtp import packets
from talkover.agents.rtp.packets import Packet
from talkover.agents.rtp.reception import Reception
from talkover.agents.sip.digest import Challenge, Login
from talkover.agents.sip.message import address_in, parameter, read_message
from talkover.agents.sip.sdp import read_sdp
from talkover.audio.pcm import from_alaw, to_alaw
from talkover.timeline.exclusions import BAD_PACKETS

FRAME = np.ones(160, np.int16)


def receive(arrivals, first=65_500, timestamps=None):
    """`arrivals` holds each packet's number and time. Gives the counts, the faults, and the backlog left."""
    reception, faults, played = Reception(8_000, 0.04), [], 0
    for number, now in sorted(arrivals, key=lambda arrival: arrival[1]):
        timestamp = (2**32 - 999 + 160 * (timestamps or {}).get(number, number)) % 2**32
        if reception.in_order(Packet(0, (first + number) % 2**16, timestamp, 7, b""), now):
            played += len(reception.play(timestamp, FRAME, now))
        faults += [(now, fault) for fault in reception.faults(now)]
    counts = Counter()
    for _, fault in faults:
        counts[fault.kind] += fault.packets
    spans = [(at - f.began_ago_s, at - f.began_ago_s + f.duration_s) for at, f in faults]
    return counts, spans, reception.play_end - now - 0.02, played / 160


def steady(count=200):
    return {number: number * 0.02 for number in range(count)}


def test_a_steady_stream_plays_whole_and_at_once_across_both_wraps():
    assert receive(steady().items()) == ({}, [], pytest.approx(0), 200)


@pytest.mark.parametrize("seed", range(20))
def test_lost_reordered_and_repeated_packets_are_told_apart(seed):
    times, chosen = steady(), random.Random(seed).sample(range(5, 170, 3), 15)
    lost, reordered, repeated = chosen[:7], chosen[7:11], chosen[11:]
    times |= {number: times[number] + 0.025 for number in reordered}
    arrivals = [(n, t) for n, t in times.items() if n not in lost] + [(n, times[n] + 0.05) for n in repeated]
    counts, spans, backlog_s, played = receive(arrivals)
    assert (counts, played, backlog_s) == ({"lost": 7, "reordered": 4}, 189, pytest.approx(0))
    assert all(start < n * 0.02 < end for n, (start, end) in zip(sorted(chosen[:11]), spans, strict=True))


def test_a_stall_is_counted_and_leaves_no_delay_behind():
    counts, ((start, end),), backlog_s, _ = receive((steady() | dict.fromkeys(range(50, 60), 1.2)).items())
    assert (counts, start, backlog_s) == ({"late": 11}, pytest.approx(1.0), pytest.approx(0, abs=0.001))
    assert 1.2 < end < 2.5


def test_small_jitter_is_no_fault_and_loses_next_to_nothing():
    jitter = random.Random(1)
    counts, _, backlog_s, played = receive([(n, t + jitter.uniform(0, 0.015)) for n, t in steady().items()])
    assert (counts, played) == ({}, pytest.approx(200, abs=1))
    assert backlog_s <= 0.015


@pytest.mark.parametrize("timestamps_go_on", [True, False])
def test_a_sender_that_pauses_in_silence_is_not_late(timestamps_go_on):
    times = {number: t + 3 * (number >= 100) for number, t in steady().items()}
    timestamps = {number: number + 150 for number in range(100, 200)} if timestamps_go_on else {}
    assert receive(times.items(), timestamps=timestamps) == ({}, [], pytest.approx(0), 200)


def test_audio_that_is_sent_ahead_of_time_is_all_played():
    assert receive([(number, t / 2) for number, t in steady().items()])[::3] == ({}, 200)


def test_a_new_numbering_is_no_loss():
    arrivals = [(number + 20_000 * (number >= 100), t) for number, t in steady().items()]
    assert receive(arrivals)[::3] == ({}, 200)


def test_aiortc_reads_our_packets_and_we_read_its():
    rtp = pytest.importorskip("aiortc.rtp")
    sender, block = packets.SenderInfo(2**40, 5, 6, 7), packets.ReportBlock(9, -2, 70_000, 3, 4)
    report, description = rtp.RtcpPacket.parse(packets.write_report(1, sender, [block]))
    assert (report.sender_info.packet_count, report.reports[0].packets_lost) == (6, -2)
    assert description.chunks[0].items == [(1, b"00000001")]
    assert packets.read_reports(bytes(report) + bytes(description)) == [(sender, [block])]
    theirs = rtp.RtpPacket(8, 1, 2, 3, 4, b"audio")
    theirs.csrc, theirs.padding_size = [5, 6], 3
    assert packets.read_packet(theirs.serialize()) == Packet(8, 2, 3, 4, b"audio", True)
    assert rtp.RtpPacket.parse(packets.write_packet(Packet(8, 2, 3, 4, b"audio"))).payload == b"audio"


def test_a_law_is_that_of_the_standard_library():
    with warnings.catch_warnings(action="ignore"):
        audioop = pytest.importorskip("audioop")
    every = np.arange(-32768, 32768).astype(np.int16)
    assert to_alaw(every) == audioop.lin2alaw(every.tobytes(), 2)
    assert from_alaw(bytes(range(256))).tobytes() == audioop.alaw2lin(bytes(range(256)), 2)


@pytest.mark.parametrize(
    ("algorithm", "response"),
    [
        ("MD5", "8ca523f5e9506fed4657c9700eebdbec"),
        ("SHA-256", "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"),
    ],
)
def test_digests_are_those_of_rfc_7616(algorithm, response):
    nonce = "7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v"
    asked = (
        f'Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm={algorithm}, nonce="{nonce}"'
    )
    ours = "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ"
    answer = Challenge(asked).answer(Login("Mufasa", "Circle of Life"), "GET", "/dir/index.html", ours)
    assert f'response="{response}"' in answer


MESSAGE = (
    b"SIP/2.0 200 OK\r\nv: SIP/2.0/UDP a;branch=1\r\nf: <sip:a@b>\r\n"
    b't: "A, <B>" <sip:c@d;tag=no>\r\n ;tag=2\r\n'
    b'i: x\r\nCSEQ : 1 INVITE\r\nRecord-Route: <sip:p;lr;x=a,b>, "Q, R" <sip:q;lr>\r\n\r\n'
    b"v=0\nc=IN IP4 10.0.0.1\na=sendonly\nm=video 9 RTP/AVP 96\nc=IN IP4 10.0.0.2\n"
    b"m=audio 4000 RTP/AVP 9 8 97\na=rtpmap:97 telephone-event/8000\n"
)


def test_short_folded_and_listed_headers():
    message = read_message(MESSAGE)
    to, stream = message.get("To"), read_sdp(message.body)
    assert (message.method, address_in(to), parameter(to, "tag")) == ("INVITE", "sip:c@d;tag=no", "2")
    assert message.listed("record-route") == ["<sip:p;lr;x=a,b>", '"Q, R" <sip:q;lr>']
    assert (stream.host, stream.codecs, stream.keypad_type) == ("10.0.0.1", {8: "PCMA"}, 97)
    assert (stream.sends, stream.receives, len(stream.other_media)) == (True, False, 1)


@given(st.integers(0, len(MESSAGE)), st.integers(0, 40), st.binary(max_size=30))
def test_damaged_input_raises_nothing_but_value_errors(at, length, noise):
    def whole(data):
        message = read_message(data)
        return message.status, message.method, bytes(message.response("200 OK")), read_sdp(message.body)

    outcomes = []
    for read, data in [
        (whole, MESSAGE[:at] + noise + MESSAGE[at + length :]),
        (packets.read_packet, bytes([0x80 | at % 64]) + noise),
        (packets.read_reports, bytes([0x80 | at % 32, 200 + at % 2, 0, length]) + noise),
    ]:
        try:
            outcomes.append(read(data))
        except ValueError as error:
            outcomes.append(str(error))
    assert all(outcome is not None and outcome != "" for outcome in outcomes)


def dropped(folder, suite, kind, lost, when):
    """The result and the reasons, with a loss at `when(moment)` for a clean call's first such moment."""

    class Lossy(LocalAgent):
        def __init__(self):
            super().__init__(LocalOptions())
            self.frames = 0

        async def hear(self, frame, played_s):
            await super().hear(frame, played_s)
            self.frames += 1
            if self.frames == round(lost_s * 50) + lost:
                self.emit(PacketFault("lost", lost, 0.02 * (lost + 1), 0.02 * (lost + 1)))

    call = {"suites": suite, "ids": "address-f-us" if suite == "end-of-turn" else "impatience-f-us"}
    talkover.run("local", out=folder / "clean", **call)
    lost_s = when(moments(folder / "clean", kind)[0])
    result = talkover.run(Lossy, out=folder / "run", **call)
    return result, [moment.get("dropped") for moment in moments(folder / "run", kind)]


@pytest.mark.parametrize(("into_reply_s", "spoils"), [(0, True), (0.6, False), (-0.4, False)])
def test_a_lost_packet_drops_a_reply_only_if_it_can_have_moved_it(tmp_path, into_reply_s, spoils):
    result, reasons = dropped(
        tmp_path, "end-of-turn", "turn_end", 1, lambda m: m["at_s"] + m["latency_ms"] / 1000 + into_reply_s
    )
    assert reasons == [BAD_PACKETS if spoils else None, None, None, None]
    assert result["end_of_turn"]["turn_taking"]["n"] == 4 - spoils
    assert any("1 lost" in note for note in result["notes"])


def test_a_loss_that_could_pass_for_a_stop_drops_a_cut_in(tmp_path):
    _, reasons = dropped(tmp_path, "interruptions", "cut_in", 8, lambda moment: moment["at_s"])
    assert (reasons[0], reasons.count(BAD_PACKETS)) == (BAD_PACKETS, 1)
