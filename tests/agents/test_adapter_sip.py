"""SIP against sipp, and against baresip behind Kamailio. Calls run in real time."""

import asyncio
import contextlib
import itertools
import json
import os
import pty
import re
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import peers
import pytest
from material import ANSWER, write_script
from rig import QUIET, dial

from talkover.agents import web
from talkover.agents.adapters import sip
from talkover.agents.interface import Briefing
from talkover.agents.registry import resolve_agent
from talkover.agents.rtp import agent as rtp
from talkover.agents.sip import dialog
from talkover.agents.sip.sdp import read_sdp
from talkover.audio import silero
from talkover.calls.clock import RealClock
from talkover.core.errors import InputError

pytest.importorskip("pylibsrtp", reason="needs the sip extra")

SIPP = f"sip:agent@127.0.0.1:{peers.SIPP}"
LOGIN = {"username": peers.USERNAME}
SILENCE = np.zeros(160, np.int16)


def call(agent, seconds=0.8, speech=((0.1, 0.2),), done_at=float("inf"), **options):
    silero.load()  # or the first call would stall
    return asyncio.run(dial(agent, options, seconds, speech=speech, done_at=done_at, clock=RealClock()))


def call_until_heard(agent, briefing=QUIET, **options):
    silero.load()
    how = {"speech": [(n * 0.4 + 0.1, 0.2) for n in range(100)], "clock": RealClock(), "until_heard": True}
    return asyncio.run(dial(agent, options, briefing=briefing, **how))


def heard_s(made):
    return sum(end - start for start, end in made.sounds) / 1000


@pytest.fixture(scope="module")
def trunk(start, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trunk")
    start(peers.kamailio, folder)
    start(peers.baresip, folder)
    return folder


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("SIP_PASSWORD", peers.PASSWORD)


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("echo@127.0.0.1", {}),
        ("echo@127.0.0.1;transport=tcp", {"codec": "pcma"}),
        ("echo@trunk.invalid", {"proxy": "sip:127.0.0.1", "transport": "UDP", "codec": "PCMU"}),
    ],
)
def test_baresip_echoes_through_a_trunk_that_wants_a_login(trunk, agent, options):
    made = call_until_heard(f"sip:{agent}", **LOGIN, **options)
    assert (made.failure, heard_s(made) > 0.1) == (None, True)
    assert made.log("session")[0]["settings"]["codec"] == options.get("codec", "pcmu").upper()


def test_an_agent_behind_baresip_python_greets(start, trunk):
    start(peers.gateway, trunk, "local")
    made = call_until_heard("sip:agent@127.0.0.1", Briefing(greet=True), **LOGIN)
    assert (made.failure, bool(made.sounds)) == (None, True)


def test_tls_and_srtp_with_a_trusted_certificate_and_no_password_in_any_file(trunk, cli, tmp_path):
    flags = ["--scripts", write_script(tmp_path, [{"say": [0.11]}, ANSWER]), "--greeting-timeout", 0]
    flags += ["-o", "transport=tls", "-o", "srtp=true", "-o", f"username={peers.USERNAME}"]
    flags += ["--suite", "end-of-turn", "--agent", "sip:secure@127.0.0.1", "--out", tmp_path / "run"]
    assert "certificate is not trusted" in call("sip:echo@127.0.0.1", transport="tls").failure.reason
    done = cli("run", *flags, "--json", env=os.environ | {"SSL_CERT_FILE": str(trunk / "certificate.pem")})
    assert done.json["failed"] == []
    (score,) = (tmp_path / "run").glob("calls/*/moments.json")
    assert json.loads(score.read_text())["line"]["server_settings"]["srtp"]
    files = [path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert not any(b"planted" in text for text in [*files, done.out.encode(), done.err.encode()])


@pytest.mark.parametrize(
    ("user", "options", "verdict", "cause"),
    [
        ("busy", LOGIN, "busy", "the line is busy (SIP 486"),
        ("declines", LOGIN, "failed", "the call was declined (SIP 603"),
        ("nobody", LOGIN, "fatal", "no such agent or number"),
        ("wideband", LOGIN, "failed", "no common codec"),
        ("secure", LOGIN, "failed", "try -o srtp=true"),
        ("echo", {}, "fatal", "wants a login"),
        ("echo", {"username": "someone"}, "fatal", "the username or password is wrong"),
    ],
)
def test_a_refusal_names_its_cause(trunk, user, options, verdict, cause):
    made = call(f"sip:{user}@127.0.0.1", **options)
    assert (made.verdict, made.recording.duration_s) == (verdict, 0)
    assert cause in made.failure.reason


def test_a_wrong_password(trunk, monkeypatch):
    monkeypatch.setenv("SIP_PASSWORD", "another öne")
    assert "password is wrong" in call("sip:echo@127.0.0.1", **LOGIN).failure.reason


@pytest.mark.parametrize("srtp", [False, True])
def test_baresip_gets_each_key_once(trunk, srtp):
    async def press():
        agent = resolve_agent(f"sip:{'secure' if srtp else 'echo'}@127.0.0.1", LOGIN | {"srtp": srtp}).make()
        agent.emit = lambda event: None
        await agent.connect()
        for frame in range(30):
            if frame in (5, 13, 21):
                await agent.press("#" if frame == 21 else "4")
            await agent.hear(SILENCE, 0)
            await asyncio.sleep(0.02)
        await agent.close()
        return agent.keypad

    before = len((trunk / "baresip.log").read_text())
    assert asyncio.run(press())
    log = (trunk / "baresip.log").read_text()[before:]
    assert re.findall(r"received event: '(.)' \(end=1\)", log) == ["4", "4", "#"]


# sipp's scenarios. It exits with 0 only if every message came as expected.

SDP = (
    "Content-Type: application/sdp\nContent-Length: [len]\n\nv=0\no=- 1 1 IN IP4 127.0.0.1\ns=-\n"
    "c=IN IP4 127.0.0.1\nt=0 0\nm=audio {port} RTP/AVP {codec}\na={direction}"
)


def sdp(port=6000, codec=0, direction="sendrecv"):
    return SDP.format(port=port, codec=codec, direction=direction)


def expect(what, *patterns):
    checks = "".join(f'<ereg regexp="{p}" search_in="msg" check_it="true" assign_to="_"/>' for p in patterns)
    keep = '<ereg regexp=".*" search_in="hdr" header="From:" assign_to="caller"/>' * (what == "INVITE")
    kind = "response" if what.isdigit() else "request"
    return f'<recv {kind}="{what}" rrs="true"><action>{checks}{keep}</action></recv>'


def reply(status, rest="Content-Length: 0", to="[last_To:];tag=1", sequence="[last_CSeq:]"):
    head = f"[last_Via:]\n[last_From:]\n{to}\n[last_Call-ID:]\n{sequence}\nContact: <sip:127.0.0.1:5080>"
    return f"<send><![CDATA[\nSIP/2.0 {status}\n{head}\n{rest}\n]]></send>"


def request(method, number, rest="Content-Length: 0"):
    head = "Via: SIP/2.0/UDP 127.0.0.1:5080;branch=[branch]\nFrom: <sip:agent@127.0.0.1:5080>;tag=1"
    head += f"\nTo:[$caller]\n[last_Call-ID:]\nCSeq: {number} {method}"
    return f"<send><![CDATA[\n{method} [next_url] SIP/2.0\n{head}\n{rest}\n]]></send>"


def pause(ms):
    return f'<pause milliseconds="{ms}"/>'


def answer(*patterns, **media):
    return [expect("INVITE", *patterns), reply("200 OK", sdp(**media)), expect("ACK")]


BYE = [expect("BYE"), reply("200 OK", to="[last_To:]")]


@pytest.fixture
def scripted(start, tmp_path):
    start(lambda: contextlib.nullcontext(peers.program("sipp")))

    def play(steps, finishes=True, during=lambda sipp: None, agent=SIPP, **how):
        used = '<Reference variables="caller"/>' + '<Reference variables="_"/>' * ('"_"' in "".join(steps))
        text = "\n".join(['<?xml version="1.0"?>', "<scenario>", *steps, used, "</scenario>"])
        (scenario := tmp_path / "scenario.xml").write_text(text)
        with peers.sipp(tmp_path, scenario) as sipp:
            during(sipp)
            made = call(agent, **how)
            assert not finishes or sipp.wait(10) == 0, (tmp_path / "sipp.log").read_text()
        return made

    return play


def test_the_offer_names_the_public_address_the_ports_and_the_caller(scripted):
    patterns = ["c=IN IP4 127.0.0.9", "m=audio 4000 ", "Contact: .sip:.15550100@127.0.0.9:", "X-Team: voice"]
    options = {"public_address": "127.0.0.9", "rtp_ports": "3999-4001", "caller": "+15550100"}
    made = scripted([*answer(*patterns), *BYE], **options, **{"header.X-Team": "voice"})
    assert made.failure is None


def test_a_challenge_shows_where_we_are_and_the_contact_has_the_username(scripted):
    challenge = reply("407 Login", 'Proxy-Authenticate: Digest realm="r", nonce="n"\nContent-Length: 0')
    seen = challenge.replace("[last_Via:]", "[last_Via:]=4444;received=127.0.0.9")
    patterns = ["c=IN IP4 127.0.0.9", f"Contact: .sip:{peers.USERNAME}@127.0.0.9:4444"]
    made = scripted(
        [expect("INVITE"), seen, expect("ACK"), *answer(*patterns), *BYE], caller="+1555", **LOGIN
    )
    assert made.failure is None


@pytest.mark.parametrize(
    ("status", "verdict", "cause"),
    [
        ("403 User channel limit exceeded D1", "busy", "no more calls at once"),
        ("403 Caller Origination Number is Invalid D35", "failed", "-o caller= is a number of yours"),
        ("400 Bad Request", "failed", "must begin with +"),
    ],
)
def test_a_trunks_own_refusals(scripted, status, verdict, cause):
    made = scripted([expect("INVITE"), reply(status), expect("ACK")])
    assert (made.verdict, cause in made.failure.reason) == (verdict, True)


def test_a_hang_up_that_is_refused_is_noted(scripted):
    made = scripted([*answer(), expect("BYE"), reply("481 No Such Call", to="[last_To:]")])
    assert [(note["warning"], "(SIP 481 No Such Call)" in note["text"]) for note in made.log("note")] == [
        (True, True)
    ]


@pytest.mark.parametrize(
    ("rest", "is_taken"), [("", True), ("|2^31", True), ("|2^20|1:4", False), ("|1:4", False)]
)
def test_an_srtp_key_with_an_identifier_is_not_taken(rest, is_taken):
    text = (
        sdp().replace("RTP/AVP", "RTP/SAVP") + f"\na=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:{'A' * 40}{rest}"
    )
    assert bool(read_sdp(text).crypto) == is_taken


@contextlib.contextmanager
def tcp_only(closes_after_s=None):
    """In front of the trunk. It may cut its first connection."""

    def serve():
        with contextlib.suppress(OSError):
            while True:
                ours = server.accept()[0]
                connections.append([ours, theirs := socket.create_connection(("127.0.0.1", peers.PROXY))])
                for pair in ((ours, theirs), (theirs, ours)):
                    threading.Thread(target=carry, args=pair, daemon=True).start()
                if closes_after_s and len(connections) == 1:
                    threading.Timer(closes_after_s, ours.shutdown, [socket.SHUT_RDWR]).start()

    def carry(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(9_000):
                sink.sendall(data)

    connections = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield {"proxy": f"127.0.0.1:{server.getsockname()[1]}", **LOGIN}
    for end in itertools.chain(*connections):
        end.close()


def test_tcp_is_tried_when_udp_is_closed(trunk, monkeypatch):
    monkeypatch.setattr(dialog, "T1_S", 0.02)
    with tcp_only() as options:
        made = call_until_heard("sip:echo@127.0.0.1", **options)
    assert (made.failure, made.log("session")[0]["settings"]["transport"]) == (None, "tcp")
    assert "add -o transport=tcp" in made.notes[0]


def test_a_call_outlives_its_tcp_connection(trunk):
    with tcp_only(closes_after_s=1.0) as options:
        made = call("sip:echo@127.0.0.1", 2.0, transport="tcp", **options)
    assert (made.failure, made.notes) == (None, [])  # so the BYE was answered too


def test_the_next_server_is_tried_after_a_503(trunk, scripted, monkeypatch):
    async def locate(uri, transport):
        return [("127.0.0.1", peers.SIPP), ("127.0.0.1", peers.PROXY)]

    monkeypatch.setattr(sip, "locate", locate)
    made = scripted(
        [expect("INVITE"), reply("503 Unavailable"), expect("ACK")], agent="sip:echo@127.0.0.1", **LOGIN
    )
    assert (made.failure, made.recording.duration_s > 0) == (None, True)


@pytest.mark.parametrize("is_call", [False, True])
def test_early_media_is_left_out_or_starts_the_call(scripted, is_call):
    ringing = [expect("INVITE"), reply("183 Session Progress", sdp()), pause(1500 if is_call else 500)]
    steps = [*ringing, reply("200 OK", sdp()), expect("ACK"), *BYE]
    made = scripted(steps, early_media=is_call, seconds=2.2 if is_call else 0.8)
    assert (made.failure, heard_s(made) > 0.1) == (None, True)
    assert (made.log("session")[0]["at_s"] > 0.3) == is_call  # when the answer came
    assert any("early media" in note for note in made.notes) != is_call


def test_no_answer_cancels_the_call(scripted):
    cancel = [expect("CANCEL"), reply("200 OK"), reply("487 Terminated", sequence="CSeq: 1 INVITE")]
    made = scripted([expect("INVITE"), reply("180 Ringing"), *cancel, expect("ACK")], ring_s=0.3)
    assert "no answer: it rang for 0.3 s" in made.failure.reason


def test_an_answer_with_another_codec_is_hung_up_on(scripted):
    assert "no common codec" in scripted([*answer(codec=9), *BYE]).failure.reason


def test_re_invites_hold_move_and_refresh_the_call_and_a_bye_ends_it(scripted):
    def change(number, offer, *patterns, status="200", ack="Content-Length: 0"):
        return [request("INVITE", number, offer), expect(status, *patterns), request("ACK", number, ack)]

    steps = [
        *answer(port=9),
        pause(100),
        *change(1, sdp(port=9, direction="sendonly"), "a=recvonly"),
        *change(2, sdp(codec=9), status="488"),
        *change(3, "Content-Length: 0", "RTP/AVP 0 8", ack=sdp(codec=8)),
        *(request("REFER", 4, "Refer-To: <sip:desk@127.0.0.1>\nContent-Length: 0"), expect("603")),
        *(pause(2000), request("BYE", 5, "Reason: Q.850;cause=16\nContent-Length: 0"), expect("200")),
    ]
    made = scripted(steps, seconds=10, speech=[(1.2, 0.2)], done_at=0)
    assert (made.failure, len(made.log("hang_up"))) == (None, 1)
    assert heard_s(made) == pytest.approx(0.2, abs=0.1)  # only the last of its ports echoes
    words = ["on hold", "turned down", "off hold", "transfer"]
    assert [word in note for word, note in zip(words, made.notes, strict=True)] == [True] * 4


def test_a_transfer_is_noted_without_its_secrets(scripted):
    address = "<sip:desk:PLANTED1@127.0.0.1;grant=PLANTED2?X-Token=PLANTED3>;ticket=PLANTED4"
    refer = request("REFER", 1, f"Refer-To: {address}\nContent-Length: 0")
    bye = request("BYE", 2, "Content-Length: 0")
    made = scripted([*answer(), pause(200), refer, expect("603"), bye, expect("200")], seconds=10, done_at=0)
    shown = "<sip:desk:***@127.0.0.1;grant=***?X-Token=***>"
    assert made.notes == [f"the agent asked to transfer the call to {shown}"]


def test_a_bye_for_a_broken_agent_is_no_hang_up(scripted):
    bye = request("BYE", 1, 'Reason: Q.850;cause=41;text="Temporary failure"\nContent-Length: 0')
    made = scripted([*answer(), pause(200), bye, expect("200")], seconds=10, done_at=0)
    assert 'cut off (Q.850;cause=41;text="Temporary failure")' in made.failure.reason


ALIVE = [expect("OPTIONS"), reply("200 OK", to="[last_To:]")]


def test_no_audio_at_all_is_not_silence(scripted):
    made = scripted([*answer(port=9), *ALIVE, *BYE], seconds=1.2)
    assert "one-way audio: no packet came" in made.failure.reason


def test_an_answer_that_never_takes_audio(scripted, monkeypatch):
    monkeypatch.setattr(sip, "TWO_WAY_S", 0.2)
    made = scripted([*answer(direction="sendonly"), *BYE], seconds=10)
    assert "does not both send and receive" in made.failure.reason


def test_the_servers_of_a_name_are_tried_in_order(trunk, monkeypatch):
    import dns.asyncresolver
    import dns.rrset

    async def resolve(name, kind, **options):
        records = ["20 0 5060 127.0.0.1", "10 0 9 127.0.0.1"]
        return SimpleNamespace(
            rrset=dns.rrset.from_text_list(asked.append(name) or name, 60, "IN", kind, records)
        )

    asked = []
    monkeypatch.setattr(dns.asyncresolver, "resolve", resolve)
    monkeypatch.setattr(dialog, "T1_S", 0.02)
    made = call_until_heard("sip:echo@trunk.invalid", **LOGIN)
    assert (asked, made.failure, heard_s(made) > 0.1) == (["_sip._udp.trunk.invalid"], None, True)


def test_a_crash_in_mid_call(scripted, monkeypatch):
    monkeypatch.setattr(rtp, "STOPPED_S", 0.3)
    monkeypatch.setattr(sip, "PROBE_TIMEOUT_S", 0.3)
    monkeypatch.setattr(dialog, "_END_TIMEOUT_S", 0.1)
    made = scripted(
        [*answer(), *BYE], False, lambda sipp: threading.Timer(0.6, sipp.kill).start(), seconds=20
    )
    assert "the connection went dead" in made.failure.reason


@contextlib.contextmanager
def echo(change):
    """On port 7000. `change(number, packet)` gives the packets to send back."""

    def serve():
        numbers = itertools.count()
        while not done.is_set():
            with contextlib.suppress(TimeoutError):
                packet, sender = port.recvfrom(2_000)
                for sent in change(next(numbers), packet):
                    port.sendto(sent, sender)

    done = threading.Event()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
        port.bind(("127.0.0.1", 7000))
        port.settimeout(0.1)
        (thread := threading.Thread(target=serve)).start()
        try:
            yield
        finally:
            # A thread that still waits on the socket would keep the port from the next test.
            done.set()
            thread.join()


def test_lost_late_and_reordered_packets_reach_the_log(scripted):
    held = []

    def network(number, packet):
        held.extend([packet] * (number not in (5, 6, 7)))
        if number == 15 or 25 <= number < 35:
            return []
        sent, held[:] = held[:: -1 if number == 16 else 1], []
        return [b"not RTP", *sent]

    with echo(network):
        made = scripted([*answer(port=7000), *BYE], seconds=2.2)
    faults = [(entry["kind"], entry["packets"]) for entry in made.log("packet_fault")]
    assert made.failure is None
    assert [fault for fault in faults if fault[0] != "late"] == [("lost", 3), ("reordered", 1)]
    assert sum(packets for kind, packets in faults if kind == "late") >= 10


@pytest.mark.parametrize(("sends_until", "fails"), [(60, True), (10, False)])
def test_a_stream_that_stops_is_silence_only_if_silence_is_never_sent(
    scripted, monkeypatch, sends_until, fails
):
    monkeypatch.setattr(rtp, "STOPPED_AT_END_S", 0.3)
    with echo(lambda number, packet: [packet] * (number < sends_until)):
        made = scripted([*answer(port=7000), *ALIVE, *BYE], seconds=sends_until / 50 + 0.7, speech=())
    assert ("one-way audio: the agent's stream stopped" in str(made.failure)) == fails == bool(made.failure)


@pytest.mark.parametrize("steady_stream", [True, False])
def test_an_agent_whose_prompts_hold_silences_may_pause_between_them(scripted, monkeypatch, steady_stream):
    """As Asterisk does. One that has not gone on yet needs the option."""

    def prompts(number, packet):
        is_sent = number < 60 or (steady_stream and 90 <= number < 100)
        return [packet[:2] + next(sequence).to_bytes(2) + packet[4:]] if is_sent else []

    sequence = itertools.count()
    monkeypatch.setattr(rtp, "STOPPED_AT_END_S", 0.3)
    with echo(prompts):
        made = scripted(
            [*answer(port=7000), *ALIVE, *BYE], seconds=2.7, speech=(), steady_stream=steady_stream
        )
    assert made.failure is None


def test_reports_that_show_none_of_our_packets(scripted, monkeypatch):
    monkeypatch.setattr(rtp, "UNHEARD_S", 0.3)
    with echo(lambda number, packet: [packet, bytes([0x80, 201, 0, 1, 0, 0, 0, 1])]):
        made = scripted([*answer(port=7000), *BYE], seconds=10)
    assert "one-way audio: the agent's RTCP reports" in made.failure.reason


@pytest.mark.parametrize("transport", ["udp", "tcp"])
def test_a_refused_connection(start, monkeypatch, transport):
    monkeypatch.setattr(dialog, "T1_S", 0.02)
    assert "the connection was refused" in call("sip:a@127.0.0.1:9", transport=transport).failure.reason


def test_a_server_that_never_answers_is_asked_again(start, monkeypatch):
    monkeypatch.setattr(dialog, "T1_S", 0.02)
    monkeypatch.setattr(web, "CONNECT_TIMEOUT_S", 0.5)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 5999))
        assert "no answer within 0.5 s" in call("sip:a@127.0.0.1:5999").failure.reason
        assert deaf.recv(9_000) == deaf.recv(9_000)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "cannot be read: it is not SIP"),
        (b"x" * 200_000, "over the limit of 65 kB"),
        (b"", "closed the connection"),
    ],
    ids=["http", "huge", "closed"],
)
def test_a_tcp_server_that_is_not_sip(start, sent, cause):
    def serve():
        with server.accept()[0] as connection, contextlib.suppress(OSError):
            connection.recv(9_000)
            connection.sendall(sent)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        assert cause in call(f"sip:a@127.0.0.1:{server.getsockname()[1]}", transport="tcp").failure.reason


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("sip:maria:planted@host", {}, "Put a password in SIP_PASSWORD"),
        ("sip:maria@host;password=planted", {}, "Put a password in SIP_PASSWORD"),
        ("sip:a@host", {"proxy": "maria:planted@host"}, "Put a password in SIP_PASSWORD"),
        ("sip:+15550100123", {}, "is no SIP address"),
        ("sip:a@host", {"password": "planted"}, "Put it in SIP_PASSWORD"),
        ("sips:a@host", {}, "-o transport=tls"),
        ("tel:+15550100123", {}, "through your SIP trunk"),
        ("+1 555 0100", {}, "through your SIP trunk"),
        ("sip:a@host", {"header.from": "<sip:b@host>"}, "writes 'from' itself"),
        ("sip:a b@host", {}, "is no SIP address"),
        ("sip:a@host:99999", {}, "is no SIP address"),
        ("sip:a@host;transport=ws", {}, "Use udp, tcp or tls"),
        ("sip:a@host", {"rtp_ports": "5001-5002"}, "an even port and the next"),
        ("sip:a@host", {"sip_port": "70000"}, "like 5070"),
        ("sip:a@host", {"caller": "a\r\nb"}, "is no SIP address"),
    ],
)
def test_wrong_input_is_named(agent, options, message):
    with pytest.raises(InputError, match=message) as refused:
        resolve_agent(agent, options)
    assert "planted" not in str(refused.value)


@pytest.mark.parametrize(
    ("address", "number"),
    [
        ("+15550100123@127.0.0.1", "+15550100123"),
        ("%2B15550100123@trunk.invalid", "+15550100123"),
        ("555-0100@10.0.0.1", "555-0100"),
        ("112@trunk.invalid", "112"),
        ("1001@10.0.0.1;user=phone", "1001"),
        ("9911@10.0.0.1", "9911"),
        ("1001@10.0.0.1", None),
        ("1000@10.0.0.1", None),
        ("agent7@trunk.invalid", None),
    ],
)
def test_which_addresses_are_phone_numbers(address, number):
    assert resolve_agent(f"sip:{address}", {}).make().phone_number == number


@pytest.mark.parametrize(
    ("how", "dials"), [([], False), (b"\n", False), (b"y\n", True), (["--yes"], True)], ids=str
)
def test_a_phone_number_needs_a_confirmation_or_a_flag(trunk, tmp_path, how, dials):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed := how if isinstance(how, bytes) else b"")
    flags = ["--agent", "sip:+15550100123@127.0.0.1", "--ids", "address-f-us", "--repeats", "3"]
    done = subprocess.run(
        [sys.executable, "-m", "talkover", "run", *flags, *([] if typed else how)],
        stdin=terminal if typed else subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    os.close(keyboard), os.close(terminal)
    said = " ".join(done.stderr.split())
    assert (done.returncode, "SIP 407" in said) == (2, dials)
    assert bool(re.search(r"dials \+15550100123 for 3 calls, about \d minutes", said)) != (how == ["--yes"])
