"""RTP and RTCP on the wire: RFC 3550, sections 5.1 and 6.4. Readers raise ValueError if it is malformed."""

import struct
from typing import NamedTuple

_HEADER = struct.Struct("!BBHII")
_RTCP_HEADER = struct.Struct("!BBHI")
_SENDER_INFO = struct.Struct("!QIII")
_BLOCK = struct.Struct("!IB3sIIII")
_VERSION_2 = 0x80
_SENDER_REPORT, _RECEIVER_REPORT, _DESCRIPTION = 200, 201, 202
_NTP_EPOCH_S = 2_208_988_800  # from 1900 to 1970


class Packet(NamedTuple):
    payload_type: int
    sequence: int
    timestamp: int
    source: int
    payload: bytes
    marker: bool = False


class ReportBlock(NamedTuple):
    """What one end has received of the other's stream."""

    source: int
    lost: int  # since the call began
    highest_sequence: int
    last_report: int = 0  # the `short_time` of the last sender report received
    held: int = 0  # since that report, in the same unit


class SenderInfo(NamedTuple):
    ntp_time: int
    timestamp: int
    packets: int
    octets: int


class Report(NamedTuple):
    sender: SenderInfo | None
    blocks: list[ReportBlock]


def is_rtcp(data: bytes) -> bool:
    """For a port that carries both: RFC 5761, section 4."""
    return len(data) > 1 and 192 <= data[1] <= 223


def read_packet(data: bytes) -> Packet:
    if len(data) < _HEADER.size or data[0] & 0xC0 != _VERSION_2:
        raise ValueError("it is not RTP")
    flags, kind, sequence, timestamp, source = _HEADER.unpack_from(data)
    start = _HEADER.size + 4 * (flags & 0x0F)
    if flags & 0x10:
        start += 4 + 4 * int.from_bytes(data[start + 2 : start + 4])
    end = len(data) - (data[-1] if flags & 0x20 else 0)
    if start > end:
        raise ValueError("an RTP packet is cut short")
    return Packet(kind & 0x7F, sequence, timestamp, source, data[start:end], bool(kind & 0x80))


def write_packet(packet: Packet) -> bytes:
    kind = packet.payload_type | packet.marker << 7
    header = _HEADER.pack(_VERSION_2, kind, packet.sequence % 2**16, packet.timestamp % 2**32, packet.source)
    return header + packet.payload


def read_reports(data: bytes) -> list[Report]:
    """The sender and receiver reports of a compound packet."""
    reports = []
    try:
        while data:
            flags, kind, words = struct.unpack_from("!BBH", data)
            body, data = data[_RTCP_HEADER.size : 4 + 4 * words], data[4 + 4 * words :]
            if kind in (_SENDER_REPORT, _RECEIVER_REPORT):
                reports.append(_read_report(body, kind == _SENDER_REPORT, flags & 0x1F))
    except struct.error:
        raise ValueError("an RTCP packet is cut short") from None
    return reports


def _read_report(body: bytes, from_sender: bool, count: int) -> Report:
    sender = SenderInfo(*_SENDER_INFO.unpack_from(body)) if from_sender else None
    start = _SENDER_INFO.size if sender else 0
    blocks = (_BLOCK.unpack_from(body, start + n * _BLOCK.size) for n in range(count))
    return Report(
        sender,
        [
            ReportBlock(source, int.from_bytes(lost, signed=True), highest, last_report, held)
            for source, _, lost, highest, _, last_report, held in blocks
        ],
    )


def write_report(source: int, sender: SenderInfo, blocks: list[ReportBlock]) -> bytes:
    """A sender report, with the source description that must go with it."""
    body = _SENDER_INFO.pack(*sender)
    for about, lost, highest, last_report, held in blocks:
        body += _BLOCK.pack(about, 0, (lost % 2**24).to_bytes(3), highest % 2**32, 0, last_report, held)
    name = b"\x01\x08%08x\0\0" % source  # a CNAME of 8 characters, padded to a whole word
    return _rtcp(_SENDER_REPORT, len(blocks), source, body) + _rtcp(_DESCRIPTION, 1, source, name)


def _rtcp(kind: int, count: int, source: int, body: bytes) -> bytes:
    return _RTCP_HEADER.pack(_VERSION_2 | count, kind, 1 + len(body) // 4, source) + body


def ntp_time(unix_s: float) -> int:
    return int((unix_s + _NTP_EPOCH_S) * 2**32) % 2**64


def short_time(ntp: int) -> int:
    """Its middle 32 bits, which count 65,536ths of a second."""
    return (ntp >> 16) % 2**32


def difference(later: int, earlier: int, bits: int) -> int:
    """Between two readings of a counter that wraps."""
    half = 1 << (bits - 1)
    return (later - earlier + half) % (2 * half) - half
