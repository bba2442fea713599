"""A real NAT between two networks that lead nowhere else. Call it within `peers.only_loopback`."""

import contextlib
import subprocess
import time
from pathlib import Path

import peers

# The calling thread's namespace is the outside. Two servers stand there, and the router's outer side.
SERVER, TURN_SERVER, PUBLIC = "198.51.100.2", "198.51.100.3", "198.51.100.1"
ROUTER, HOME = "10.7.0.1", "10.7.0.2"
TURN_PORT = 3478

# As a home router: only what answers a packet from inside comes in.
_RULES = """
table ip home {{
    chain input {{ type filter hook input priority 0; policy drop; }}
    chain forward {{
        type filter hook forward priority 0; policy drop;
        {blocked}
        iifname "inner" accept
        ct state established,related accept
        ct status dnat accept
    }}
    chain prerouting {{ type nat hook prerouting priority -100; {forwarded} }}
    chain postrouting {{ type nat hook postrouting priority 100; oifname "outer" masquerade {how}; }}
}}
"""


def _run(process, *commands, text=None):
    for command in commands:
        name, *rest = command.split()
        inside = [peers.program("nsenter"), "-t", str(process), "-n"] if process else []
        done = subprocess.run(
            [*inside, peers.program(name), *rest], input=text, capture_output=True, text=True
        )
        if done.returncode:
            raise peers.Unavailable(f"a NAT cannot be set up: {command}: {done.stderr.strip()}")


@contextlib.contextmanager
def _namespace():
    """Gives the process that holds it."""
    with subprocess.Popen([peers.program("unshare"), "-n", "cat"], stdin=subprocess.PIPE) as holder:
        while Path(f"/proc/{holder.pid}/ns/net").readlink() == Path("/proc/thread-self/ns/net").readlink():
            time.sleep(0.005)
        yield holder.pid


class Nat:
    def __init__(self, router, home):
        self._router, self._home = router, home

    @contextlib.contextmanager
    def behind(self, *, keeps_ports=True, forwarded=None, passes_udp=True):
        """Moves this thread inside. Without `keeps_ports`, each far end sees us at another port."""
        forward = f'iifname "outer" udp dport {forwarded} dnat to {HOME};' if forwarded else ""
        blocked = "" if passes_udp else "meta l4proto udp drop"
        rules = _RULES.format(forwarded=forward, blocked=blocked, how="" if keeps_ports else "fully-random")
        _run(self._router, "nft -f -", text="flush ruleset\n" + rules)
        with peers.returning_to_this_namespace() as move:
            move(f"/proc/{self._home}/ns/net")
            yield


@contextlib.contextmanager
def nat():
    with _namespace() as router, _namespace() as home:
        _run(
            None,
            f"ip link add world type veth peer name outer netns {router}",
            f"ip address add {SERVER}/24 dev world",
            f"ip address add {TURN_SERVER}/24 dev world",
            "ip link set world up",
        )
        _run(
            router,
            f"ip link add inner type veth peer name wire netns {home}",
            f"ip address add {PUBLIC}/24 dev outer",
            f"ip address add {ROUTER}/24 dev inner",
            "ip link set outer up",
            "ip link set inner up",
        )
        _run(router, "tee /proc/sys/net/ipv4/ip_forward", text="1")
        _run(
            home,
            f"ip address add {HOME}/24 dev wire",
            "ip link set wire up",
            "ip link set lo up",
            f"ip route add default via {ROUTER}",
        )
        yield Nat(router, home)


def coturn(folder):
    place = f"-L {TURN_SERVER} -E {TURN_SERVER} -p {TURN_PORT} --pidfile turn.pid --userdb turn.db"
    login = f"-a -u {peers.USERNAME}:{peers.PASSWORD} -r test"
    flags = f"-n --no-cli --no-tls --no-dtls -l stdout -v {place} {login}"
    return peers.running([peers.program("turnserver"), *flags.split()], TURN_PORT, folder / "turn.log")
