"""Connections to one cluster, on kafka-python's protocol and connection classes.

Its admin client is not used, because it hides per-item error codes, reports a wrong password as a
timeout, can't address one broker, and reconnects without noticing that the cluster is another one.
All use of kafka-python's internals is in this file.
"""

import math
import socket
import ssl
import tempfile
import time
from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, Self, cast

from kafka import errors
from kafka.net.connection import KafkaConnection
from kafka.net.inet import create_connection
from kafka.net.selector import NetworkSelector
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.protocol.metadata import MetadataRequest

from topics.kafka.errors import Problem, UnavailableError
from topics.kafka.values import Login

CONNECT_SECONDS = 3.0
REQUEST_SECONDS = 10.0
_SOCKET_OPTIONS = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1), (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
_PROBLEMS: list[tuple[Any, Problem]] = [
    (ssl.SSLCertVerificationError, Problem.BAD_CERTIFICATE),
    (ssl.SSLError, Problem.NO_TLS),
    (errors.SaslAuthenticationFailedError, Problem.BAD_LOGIN),
    (errors.UnsupportedSaslMechanismError, Problem.BAD_MECHANISM),
    (errors.IllegalSaslStateError, Problem.NO_SASL),
    ((errors.KafkaTimeoutError, errors.RequestTimedOutError, TimeoutError), Problem.TIMEOUT),
]

_READS = (
    "ApiVersions",
    "Describe",
    "Fetch",
    "FindCoordinator",
    "List",
    "Metadata",
    "OffsetFetch",
    "ConsumerGroupDescribe",
)

_timed_out: dict[str, float] = {}  # when each silent address last did, so that no wire tries it first
_bare_metadata = partial(MetadataRequest, topics=[], allow_auto_topic_creation=False)


class _WholeReads:
    """The stock read takes 4 kB at a time, and loses the broker's last words before it hangs up."""

    _sock: socket.socket

    def _sock_recv(self) -> tuple[bytes, Exception | None]:
        try:
            data = self._sock.recv(256 * 1024)
        except BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError:
            return b"", None
        except OSError as error:
            return b"", errors.KafkaConnectionError(error)
        return data, None if data else errors.KafkaConnectionError("socket disconnected")


class _PlainTransport(_WholeReads, KafkaTCPTransport):
    pass


class _TlsTransport(_WholeReads, KafkaSSLTransport):
    pass


class Repeated:
    """A request that only reads, encoded once for many calls of `ask_nodes_raw`."""

    def __init__(self, request: Any) -> None:
        assert _only_reads(request)
        self.encoded = _encoded(request)


class Wire:
    """Sends requests and waits for the answers, each wait with a deadline. One thread at a time."""

    def __init__(self, login: Login, patience: float = REQUEST_SECONDS) -> None:
        self.login = login
        self.patience = patience
        self._net = NetworkSelector()
        self._connections: dict[str, Any] = {}
        self._brokers: dict[int, str] = {}
        self._buffers: dict[str, bytearray] = {}
        self._impatient_since = math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for address in list(self._connections):
            self._drop(address)
        self._net.close()

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Meanwhile, a broker that has been silent once is not waited for again."""
        self._impatient_since = time.monotonic()
        try:
            yield
        finally:
            self._impatient_since = math.inf

    def ask(self, request: Callable[..., Any], /, **fields: Any) -> Any:
        """Ask any one broker, preferring one that is connected already."""
        return self._ask_first([], partial(request, **fields), self._exchange)

    def ask_controller(self, request: Callable[..., Any], /, **fields: Any) -> Any:
        controller = self.metadata().controller_id
        preferred = [self._brokers[controller]] if controller in self._brokers else []
        return self._ask_first(preferred, partial(request, **fields), self._exchange)

    def ask_node(self, node: int, request: Callable[..., Any], /, **fields: Any) -> Any:
        """One that the last `metadata` named."""
        outcome = self.ask_nodes({node: request(**fields)})[node]
        if isinstance(outcome, UnavailableError):
            raise outcome
        return outcome

    def ask_nodes(self, requests: Mapping[int, Any]) -> dict[int, Any]:
        """A request of its own for each broker, all at once. Gives each its response, or an `UnavailableError`."""
        outcomes = self._exchange(self._addressed(requests))
        absent = UnavailableError(Problem.BUSY, "the broker is not running")
        return {node: outcomes.get(self._brokers.get(node, ""), absent) for node in requests}

    def ask_raw(self, request: Callable[..., Any], /, **fields: Any) -> memoryview:
        """Like `ask`, but the answer is undecoded, and good until the next such call."""
        return cast(memoryview, self._ask_first([], partial(request, **fields), self._exchange_raw))

    def ask_nodes_raw(self, requests: Mapping[int, Any]) -> list[memoryview]:
        """The undecoded answers of those that answer, each good until the next such call."""
        outcomes = self._exchange_raw(self._addressed(requests)).values()
        return [each for each in outcomes if not isinstance(each, UnavailableError)]

    def _exchange_raw(self, requests: Mapping[str, Any]) -> dict[str, Any]:
        """Answers go from the socket straight into a buffer. The usual way copies them four times."""
        for address in requests:
            if (connection := self._connections.get(address)) and connection.in_flight_requests:
                self._drop(address)  # it is logging in again
        outcomes, deadline = self._prepare(requests), time.monotonic() + self.patience
        for address in requests.keys() - outcomes.keys():
            with self._blocking(address, deadline, outcomes) as sock:
                sock.sendall(each.encoded if isinstance(each := requests[address], Repeated) else _encoded(each))
        for address in requests.keys() - outcomes.keys():
            with self._blocking(address, deadline, outcomes) as sock:
                size = int.from_bytes(_fill(sock, memoryview(bytearray(4))))
                if len(self._buffers.get(address, b"")) < size:
                    self._buffers[address] = bytearray(size * 5 // 4)
                outcomes[address] = _fill(sock, memoryview(self._buffers[address])[:size])
                _timed_out.pop(address, None)
        return outcomes

    @contextmanager
    def _blocking(self, address: str, deadline: float, failures: dict[str, Any]) -> Iterator[socket.socket]:
        sock = self._connections[address].transport._sock
        try:
            sock.settimeout(max(deadline - time.monotonic(), 0.2))
            yield sock
            sock.setblocking(False)
        except OSError as error:
            self._drop(address)
            failures[address] = _unavailable(address, error)
            if isinstance(error, TimeoutError):
                _timed_out[address] = time.monotonic()

    def _addressed(self, requests: Mapping[int, Any]) -> dict[str, Any]:
        return {self._brokers[node]: request for node, request in requests.items() if node in self._brokers}

    def ask_each(self, request: Callable[..., Any], /, **fields: Any) -> dict[str, Any]:
        """Ask every broker at once. Gives each address its response, or an `UnavailableError`."""
        self.metadata()
        return self._exchange({address: request(**fields) for address in self._brokers.values()})

    def ask_reachable(self, request: Callable[..., Any], /, **fields: Any) -> list[Any]:
        """The responses of all the brokers that answer, which must be at least one."""
        outcomes = list(self.ask_each(request, **fields).values())
        responses = [outcome for outcome in outcomes if not isinstance(outcome, UnavailableError)]
        if not responses:
            raise outcomes[0] if outcomes else UnavailableError(Problem.BUSY, "no broker is registered")
        return responses

    def learn(self, brokers: Mapping[int, str]) -> None:
        """Their addresses, as a broker has just given them."""
        self._brokers = dict(brokers)

    def metadata(self, topics: Collection[str] = ()) -> Any:
        named = [MetadataRequest.MetadataRequestTopic(name=name) for name in topics]
        response = self.ask(_bare_metadata, topics=named)
        self._brokers = {broker.node_id: f"{broker.host}:{broker.port}" for broker in response.brokers}
        return response

    def _ask_first(self, preferred: list[str], build: Callable[[], Any], exchange: Callable[[Any], Any]) -> Any:
        addresses = [*preferred, *self._connections, *self.login.addresses, *self._brokers.values()]
        deadline = time.monotonic() + 1.5 * self.patience  # one silent broker leaves time for another
        failures = []
        for address in sorted(dict.fromkeys(addresses), key=lambda each: _timed_out.get(each, 0)):
            outcome = exchange({address: build()})[address]
            if not isinstance(outcome, UnavailableError):
                return outcome
            failures.append(outcome)
            if outcome.problem == Problem.BAD_LOGIN or time.monotonic() > deadline:
                break
        # A broker that answered says more about what is wrong than one that is down.
        raise min(failures, key=lambda failure: failure.problem == Problem.NO_CONNECTION)

    def _exchange(self, requests: Mapping[str, Any]) -> dict[str, Any]:
        failed = self._prepare(requests)
        sends = {address: self._send(address, each) for address, each in requests.items() if address not in failed}
        return failed | self._gather(sends, self.patience)

    def _prepare(self, requests: Mapping[str, Any]) -> dict[str, Any]:
        """Connect where that is needed. Gives the failures."""
        if self.login.read_only and not all(map(_only_reads, requests.values())):
            raise UnavailableError(Problem.READ_ONLY)
        for _ in range(2):  # notice, then forget, connections that were closed while idle
            self._net.poll(timeout_ms=0)
        self._connections = {address: c for address, c in self._connections.items() if not c.closed}
        unconnected = [address for address in requests if address not in self._connections]
        silent = [address for address in unconnected if _timed_out.get(address, 0) > self._impatient_since]
        connects = {address: self._connect(address) for address in unconnected if address not in silent}
        outcomes = self._gather(connects, min(CONNECT_SECONDS, self.patience))
        outcomes |= {address: UnavailableError(Problem.TIMEOUT, address) for address in silent}
        return {address: error for address, error in outcomes.items() if error}

    def _gather(self, jobs: dict[str, Coroutine[Any, Any, Any]], seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        outcomes: dict[str, Any] = {}

        async def run(address: str) -> None:
            try:
                outcomes[address] = await jobs[address]
            except Exception as error:
                outcomes[address] = _unavailable(address, error)

        tasks = {address: self._net.call_soon(run(address)) for address in jobs}
        while len(outcomes) < len(jobs) and (left := deadline - time.monotonic()) > 0:
            self._net.poll(timeout_ms=left * 1000)
        for address, task in tasks.items():
            if address not in outcomes:
                self._net.cancel(task)
                outcomes[address] = UnavailableError(Problem.TIMEOUT, address)
                _timed_out[address] = time.monotonic()
            if isinstance(outcomes[address], UnavailableError):
                self._drop(address)
            else:
                _timed_out.pop(address, None)
        return outcomes

    async def _send(self, address: str, request: Any) -> Any:
        return await self._connections[address].send_request(request)

    async def _connect(self, address: str) -> None:
        connection = self._connections[address] = KafkaConnection(
            self._net,
            node_id=address,
            client_id="topicmarket",
            receive_message_max_bytes=256_000_000,
            security_protocol="SSL" if not self.login.mechanism else "SASL_SSL" if self.login.tls else "SASL_PLAINTEXT",
            sasl_mechanism=self.login.mechanism or None,
            sasl_plain_username=self.login.username,
            sasl_plain_password=self.login.password,
        )
        transport = await self._open(address)
        connection.connection_made(transport)
        await connection.initialize()
        await connection
        if self.login.cluster_id:
            found = (await connection.send_request(_bare_metadata())).cluster_id
            if found != self.login.cluster_id:
                raise UnavailableError(Problem.WRONG_CLUSTER, f"{address} ({found})")

    async def _open(self, address: str) -> Any:
        host, _, port = address.rpartition(":")
        host = host.strip("[]")
        try:
            sock = await create_connection(self._net, host, int(port), _SOCKET_OPTIONS)
        except errors.KafkaConnectionError as error:
            problem = Problem.UNKNOWN_HOST if "DNS" in str(error) else Problem.NO_CONNECTION
            raise UnavailableError(problem, address) from None
        if not self.login.tls:
            return _PlainTransport(self._net, sock, host=host)
        transport = _TlsTransport(self._net, sock, host=host, ssl_context=self._tls)
        try:
            await transport.handshake()
        except ConnectionError:
            raise UnavailableError(Problem.NO_TLS, address) from None
        return transport

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.login.ca_certificate or None)
        if not self.login.mechanism:
            with tempfile.NamedTemporaryFile("w") as identity:  # the ssl module takes one only from a file
                identity.write(self.login.password)
                identity.flush()
                context.load_cert_chain(identity.name, password="")
        return context

    def _drop(self, address: str) -> None:
        if connection := self._connections.pop(address, None):
            connection.close()


def _encoded(request: Any) -> bytes:
    request.with_header(client_id="topicmarket")
    return bytes(request.encode(framed=True, header=True))


def _fill(sock: socket.socket, buffer: memoryview) -> memoryview:
    rest = buffer
    while rest:
        if not (count := sock.recv_into(rest)):
            raise ConnectionResetError
        rest = rest[count:]
    return buffer


def _only_reads(request: Any) -> bool:
    return (
        isinstance(request, Repeated)
        or type(request).__name__.startswith(_READS)
        or bool(getattr(request, "validate_only", False))
    )


def _unavailable(address: str, error: Exception) -> UnavailableError:
    """Only the address is kept from the client's error, whose text may quote a whole request."""
    if isinstance(error, UnavailableError):
        return error
    problem = next((problem for kind, problem in _PROBLEMS if isinstance(error, kind)), Problem.HUNG_UP)
    if isinstance(error, ssl.SSLCertVerificationError):
        return UnavailableError(problem, f"{address} ({error.verify_message.rstrip('.')})")
    return UnavailableError(problem, address)
