"""Amazon Bedrock's two-way stream, through its SDK. Importing this file imports the SDK."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, Self

from aws_sdk_bedrock_runtime import models
from aws_sdk_bedrock_runtime.client import AsyncBedrockRuntimeClient
from aws_sdk_bedrock_runtime.config import AsyncBedrockRuntimeConfig
from smithy_aws_core.identity import StaticCredentialsResolver
from smithy_http.aio.crt import AWSCRTHTTPClient

from talkover.agents import defaults
from talkover.agents.faults import BUSY_STATUSES, Fault, classify, describe
from talkover.agents.interface import Failure
from talkover.agents.keys import Keys
from talkover.agents.wire import read_json

_BUSY = ("Throttling", "ServiceUnavailable", "ModelNotReady", "ServiceQuotaExceeded")
_FATAL = ("AccessDenied", "ResourceNotFound", "UnrecognizedClient", "InvalidSignature", "ExpiredToken")


class _Transport(AWSCRTHTTPClient):  # type: ignore[misc]
    """The SDK's only client that streams both ways. It keeps a refusal's words, which the SDK may drop."""

    refusal: Failure | None = None

    def __deepcopy__(self, memo: object) -> Self:
        return self  # the SDK's copy would load the certificates again, on the event loop

    async def _await_response(self, stream: Any) -> Any:
        # awscrt's writer fails whenever the server ends the stream first. The reader reports why.
        if writer := getattr(stream, "_writer", None):
            writer.add_done_callback(lambda task: task.cancelled() or task.exception())
        response = await super()._await_response(stream)
        if response.status >= 300:
            body = await anext(response.body, b"")
            words = body.decode(errors="replace")
            with contextlib.suppress(ValueError):
                words = describe({name.lower(): value for name, value in read_json(body).items()})
            name = field.as_string() if (field := response.fields.get("x-amzn-errortype")) else ""
            reason = f"Bedrock answered HTTP {response.status} {name.partition(':')[0]}: {words}"
            busy = response.status in BUSY_STATUSES
            self.refusal = _failure(reason, busy=busy, fatal=response.status in (400, 403, 404))
        return response


def _failure(reason: str, *, busy: bool = False, fatal: bool = False) -> Failure:
    if busy or any(name in reason for name in _BUSY):
        return Failure(reason, busy=True)
    return classify(reason, fatal=fatal or any(name in reason for name in _FATAL))


class BedrockStream:
    """Every method but `end_input` and `close` raises Fault.

    Do not cancel `accepted` or `receive` before `close`: awscrt's thread would print a traceback.
    """

    def __init__(self, model: str, region: str, url: str | None, keys: Keys) -> None:
        self._model, self._region, self._url, self._keys = model, region, url, keys
        self._stream: Any = None
        self._output: Any = None
        self._transport: _Transport | None = None
        self._has_replied = False

    async def open(self) -> None:
        with self._faults():
            self._transport = await asyncio.to_thread(_Transport)  # it loads the certificates
            config = await AsyncBedrockRuntimeConfig.resolve(
                region=self._region,
                endpoint_uri=self._url or defaults.NOVA.url.format(region=self._region),
                aws_access_key_id=self._keys.get("AWS_ACCESS_KEY_ID", "none"),
                aws_secret_access_key=self._keys.get("AWS_SECRET_ACCESS_KEY", "none"),
                aws_session_token=self._keys.get("AWS_SESSION_TOKEN"),
                aws_credentials_identity_resolver=StaticCredentialsResolver(),
                transport=self._transport,
                max_attempts=1,  # the run retries, and counts it
            )
            client = AsyncBedrockRuntimeClient(config)
            request = models.InvokeModelWithBidirectionalStreamOperationInput(model_id=self._model)
            self._stream = await client.invoke_model_with_bidirectional_stream(request)

    async def send(self, data: bytes) -> None:
        part = models.BidirectionalInputPayloadPart(bytes_=data)
        with self._faults():
            await self._stream.input_stream.send(models.InvokeModelWithBidirectionalStreamInputChunk(part))

    async def accepted(self) -> None:
        """Wait for the response's headers, which are all the acknowledgement that there is."""
        with self._faults():
            _, self._output = await self._stream.await_output()

    async def receive(self) -> bytes | None:
        """The next message, or None at the end of the stream."""
        with self._faults():
            while (event := await self._output.receive()) is not None:
                if isinstance(event, models.InvokeModelWithBidirectionalStreamOutputChunk):
                    message = bytes(event.value.bytes_ or b"{}")
                    self._has_replied = self._has_replied or b'"completionStart"' in message
                    return message
        return None

    async def end_input(self) -> None:
        if self._stream:
            with contextlib.suppress(Exception):
                await self._stream.input_stream.close()

    async def close(self) -> None:
        if self._transport:
            await self._transport.close()

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._transport and self._transport.refusal:
                raise Fault(self._transport.refusal) from None
            reason = f"Bedrock failed with {type(error).__name__}: {getattr(error, 'message', '') or error}"
            # A setting such as the voice is refused only after the handshake, but before any reply.
            raise Fault(_failure(reason, fatal="Validation" in reason and not self._has_replied)) from None
