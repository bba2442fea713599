"""Real SIP and WebRTC peers, and the network namespace that they run in, since some open wildcard sockets."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).parents[2] / "examples"
USERNAME, PASSWORD = "maria", "planted-0123456789"
PROXY, PROXY_TLS, BARESIP, GATEWAY, SIPP, RUNNER, BOT = 5060, 5061, 5070, 5074, 5080, 7860, 8765  # ports
_CLONE_NEWNET = 0x40000000


class Unavailable(Exception):
    pass


def program(name):
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        raise Unavailable(f"{name} is not installed. .ci/run names its Debian package")
    return path


def module(name):
    if not find_spec(name):
        raise Unavailable(f"the Python package {name} is not installed")


@contextlib.contextmanager
def returning_to_this_namespace():
    """Gives a function that moves this thread to the network namespace at a path."""

    def move(path):
        with Path(path).open() as namespace:
            assert not ctypes.CDLL(None).setns(namespace.fileno(), _CLONE_NEWNET)

    with Path("/proc/thread-self/ns/net").open() as here:
        try:
            yield move
        finally:
            ctypes.CDLL(None).setns(here.fileno(), _CLONE_NEWNET)


@contextlib.contextmanager
def only_loopback():
    """Moves this thread, and with it the threads and processes that it starts."""
    if sys.platform != "linux":
        raise Unavailable("network namespaces need Linux")
    libc, ip = ctypes.CDLL(None), program("ip")
    with returning_to_this_namespace():
        if libc.unshare(_CLONE_NEWNET):
            raise Unavailable(
                "no network namespace can be made. Try: unshare -rn make test ARGS=tests/agents"
            )
        # aiortc never offers 127.0.0.1, and Debian's baresip wants an address that is not that.
        for command in ("link set lo up", "address add 127.0.0.2/8 dev lo"):
            if (done := subprocess.run([ip, *command.split()], capture_output=True, text=True)).returncode:
                raise Unavailable(f"a network namespace cannot be set up: {done.stderr.strip()}")
        yield


@contextlib.contextmanager
def running(command, port, log, says=""):
    """Until it is left, with whatever it forks. It is ready once it has bound the port and said `says`."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=log.parent
        )
    try:
        deadline = time.monotonic() + 120
        while not (_is_bound(port) and says in log.read_text()):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for one in [*psutil.Process(process.pid).children(recursive=True), process]:
                one.kill()
        process.wait()


def _is_bound(port):
    """Read, since trying to bind it could get in the peer's way."""
    rows = {kind: Path(f"/proc/thread-self/net/{kind}").read_text().splitlines() for kind in ("tcp", "udp")}
    listening = rows["udp"] + [row for row in rows["tcp"] if row.split()[3] == "0A"]
    return any(row.split()[1].endswith(f":{port:04X}") for row in listening)


def sipp(folder, scenario=None):
    """Without a scenario it answers, and sends each RTP packet straight back."""
    play = ["-sf", scenario, "-m", 1] if scenario else ["-sn", "uas"]
    places = ["-i", "127.0.0.1", "-p", SIPP, "-mi", "127.0.0.1", "-mp", 6000, "-ci", "127.0.0.1"]
    return running([program("sipp"), *play, *places, "-rtp_echo", "-nostdin"], SIPP, folder / "sipp.log")


_KAMAILIO = """#!KAMAILIO
children=1
tcp_children=1
auto_aliases=no
enable_tls=yes
listen=udp:127.0.0.1:{PROXY}
listen=tcp:127.0.0.1:{PROXY}
listen=tls:127.0.0.1:{PROXY_TLS}
loadmodule "tls.so"
loadmodule "tm.so"
loadmodule "sl.so"
loadmodule "rr.so"
loadmodule "pv.so"
loadmodule "siputils.so"
loadmodule "auth.so"
modparam("tls", "certificate", "{folder}/certificate.pem")
modparam("tls", "private_key", "{folder}/key.pem")
modparam("tls", "tls_method", "TLSv1.2+")
modparam("auth", "qop", "auth")
request_route {{
    if ($rm == "CANCEL") {{ if (t_check_trans()) t_relay(); exit; }}
    if (has_totag()) {{
        if (loose_route() || ($rm == "ACK" && t_check_trans())) t_relay();
        exit;
    }}
    if ($au != "{USERNAME}" || !pv_proxy_authenticate("trunk", "{PASSWORD}", "0")) {{
        proxy_challenge("trunk", "1");
        exit;
    }}
    consume_credentials();
    if ($rU == "busy") {{ sl_send_reply("486", "Busy Here"); exit; }}
    if ($rU == "declines") {{ sl_send_reply("603", "Decline"); exit; }}
    record_route();
    if ($rU == "agent") $ru = "sip:agent@127.0.0.1:{GATEWAY}";
    else $ru = "sip:" + $rU + "@127.0.0.2:{BARESIP}";
    t_relay();
}}
"""


def kamailio(folder):
    """A trunk in front of `baresip` and `gateway`. Its certificate is `folder / "certificate.pem"`."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=trunk"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run([program("openssl"), *request.split(), *files.split()], cwd=folder, capture_output=True)
    (config := folder / "kamailio.cfg").write_text(_KAMAILIO.format(folder=folder, **globals()))
    command = [program("kamailio"), "-f", config, "-DD", "-E", "-Y", folder, "--atexit=no"]
    return running(command, PROXY_TLS, folder / "kamailio.log")


def baresip(folder, host="127.0.0.2"):
    """Debian's. It echoes calls to `echo`, `secure` (only SRTP) and `wideband` (only G.722)."""
    modules = ["g711", "g722", "srtp", "aubridge"]
    (folder / "config").write_text(
        f"sip_listen {host}:{BARESIP}\nnet_interface {host}\nmodule_path /usr/lib/baresip/modules\n"
        "call_max_calls 16\naudio_player aubridge,nil\naudio_source aubridge,nil\n"
        + "".join(f"module {name}.so\n" for name in modules)
        + "module_tmp account.so\nmodule_app echo.so\n"
    )
    accounts = {"echo": "", "secure": ";mediaenc=srtp-mand", "wideband": ";audio_codecs=G722/16000/1"}
    (folder / "accounts").write_text(
        "".join(f"<sip:{name}@{host}>;regint=0{rest}\n" for name, rest in accounts.items())
    )
    return running([program("baresip"), "-f", folder, "-v"], BARESIP, folder / "baresip.log")


def gateway(folder, agent, host="127.0.0.1"):
    """baresip-python, which puts a sample-driven agent behind calls to `agent`."""
    module("baresip")
    command = [sys.executable, Path(__file__).with_name("sip_gateway.py"), host, GATEWAY, agent]
    return running(command, GATEWAY, folder / "gateway.log", says="ready")


def pipecat_runner(folder):
    module("pipecat")
    command = [
        sys.executable,
        EXAMPLES / "runner_bot.py",
        "-t",
        "webrtc",
        "--host",
        "127.0.0.1",
        "--port",
        RUNNER,
    ]
    return running(command, RUNNER, folder / "runner.log")


def pipecat_bot(folder, file):
    return running([sys.executable, file, "--port", BOT], BOT, folder / "bot.log")
