"""Errors between a tuner, its tracker and an RPC server."""

from repro.model.rule import Rule
from repro.triage.catalogue.machine import environment

SESSION_ENDED = Rule(
    "rpc-session-ended",
    "timeout",
    "the RPC session ran out of time",
    "Raise the runner's `timeout`, or the `session_timeout` of the request. If the kernel is quick, read the "
    "server's own output: older servers also send kShutdown when they die.",
    # kShutdown is 1, and was 4 up to TVM 0.6.
    r"RPCSessionTimeoutError|session has expired|Session timeout when running|imeout in RPC session"
    r"|code ?= ?kShutdown|RPCCode::kReturn\)?(?: is false)?:? code=[14](?![1-9]\D)",
    "unknown",
)
CONNECTION_LOST = environment(
    "rpc-connection-lost",
    "the RPC server went away",
    "Triage the server's own output, on the remote device. A kernel that faults can end the server, and so "
    "can a lack of memory or a server of another TVM release.",
    r"Socket [\w:]{1,40} Error:|Channel closes before we get|sock\.(?:Recv|Send)All\(|ConnectionResetError"
    r"|Connection reset by peer|OSError: connection reset|the connection was previously closed",
)
REMOTE_RULES = (
    environment(
        "rpc-unreachable",
        "the RPC device cannot be reached",
        "Check that the tracker or server runs at that address, and that the device is registered under the "
        "runner's key.",
        r"Cannot get remote devices from the tracker|Cannot request \S{1,80} after \d{1,9} retry"
        r"|Failed to connect to (?:the )?(?:server|tracker)|Connect to [\w.:\[\]-]{1,80} failed"
        r"|Cannot connect to tracker|cannot find server that matches key|server already have key"
        r"|is not (?:TVM )?RPC (?:server|Tracker|Proxy)|ConnectionRefusedError|\] Connection refused"
        r"|\] Connection timed out|socket\.timeout: |\] No route to host|cannot obtain address of"
        r"|Unable to find servers with the specific key|RPCConfig\.tracker_\w{1,8} is not provided",
        "For CUDA, `repro doctor --rpc HOST:PORT` tests the connection (add --rpc-key for a tracker).",
    ),
    environment(
        "rpc-port-taken",
        "the RPC server or tracker cannot listen",
        "Stop the one that already holds the port, or give another range of ports.",
        r"cannot bind to any port|Address already in use",
    ),
    environment(
        "rpc-other-release",
        "the RPC server speaks another release's protocol",
        "Build the remote device's runtime from the same commit of TVM as the host.",
        r"Unknown event (?:code )?\d|RPCServerError:|Unknown RPC ?code|kUnknownRPCCode",
    ),
    SESSION_ENDED,
    CONNECTION_LOST,
)
