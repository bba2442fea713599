"""Amazon Bedrock's two-way stream, through its SDK. Importing this file imports the SDK."""

import contextlib
from collections.abc import Iterator
from typing import Any

from aws_sdk_bedrock_runtime import models
from aws_sdk_bedrock_runtime.client import AsyncBedrockRuntimeClient
from aws_sdk_bedrock_runtime.config import AsyncBedrockRuntimeConfig
from smithy_aws_core.identity import StaticCredentialsResolver
from smithy_http.aio.crt import AWSCRTHTTPClient

from talkover.agents.faults import Fault, classify
from talkover.agents.interface import Failure
from talkover.agents.keys import Keys

_BUSY = ("Throttling", "ServiceUnavailable", "ModelNotReady", "ServiceQuotaExceeded")
_FATAL = ("AccessDenied", "ResourceNotFound", "UnrecognizedClient", "InvalidSignature", "ExpiredToken")


class BedrockStream:
    """Every method but `close` raises Fault."""

    def __init__(self, model: str, region: str, url: str | None, keys: Keys) -> None:
        self._model, self._region, self._url, self._keys = model, region, url, keys
        self._client: Any = None
        self._stream: Any = None
        self._output: Any = None

    async def open(self) -> None:
        with self._faults():
            config = await AsyncBedrockRuntimeConfig.resolve(
                region=self._region,
                endpoint_uri=self._url or f"https://bedrock-runtime.{self._region}.amazonaws.com",
                aws_access_key_id=self._keys.get("AWS_ACCESS_KEY_ID", "none"),
                aws_secret_access_key=self._keys.get("AWS_SECRET_ACCESS_KEY", "none"),
                aws_session_token=self._keys.get("AWS_SESSION_TOKEN"),
                aws_credentials_identity_resolver=StaticCredentialsResolver(),
                transport=AWSCRTHTTPClient(),  # the default one cannot stream both ways
                max_attempts=1,  # the run retries, and counts it
            )
            self._client = AsyncBedrockRuntimeClient(config)
            request = models.InvokeModelWithBidirectionalStreamOperationInput(model_id=self._model)
            self._stream = await self._client.invoke_model_with_bidirectional_stream(request)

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
                    return bytes(event.value.bytes_ or b"{}")
        return None

    async def close(self) -> None:
        try:
            if self._stream:
                with contextlib.suppress(Exception):
                    await self._stream.input_stream.close()
        finally:
            if self._client:
                await self._client.close()

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = f"Bedrock failed with {type(error).__name__}: {getattr(error, 'message', '') or error}"
            refused = self._output is None and ("Validation" in reason or "status: 403" in reason)
            if any(name in reason for name in _BUSY):
                raise Fault(Failure(reason, busy=True)) from None
            raise Fault(classify(reason, fatal=refused or any(name in reason for name in _FATAL))) from None
