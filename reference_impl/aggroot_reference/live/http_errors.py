"""What an error of the `openai` client means: whether another attempt can succeed, and when."""

import re
from contextlib import suppress

import httpx2
import msgspec
import openai
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from ..ports import Failure, FinalFailure
from . import api_key
from .overflow import ContextOverflow
from .toolbox import clip

CLIENT_ERRORS = (openai.OpenAIError, httpx2.HTTPError, msgspec.DecodeError, ValueError, RecursionError)

_LONGEST_WAIT = 120
_TRANSIENT = (408, 409, 429)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input|request|messages?) (is |was |are )?too (long|large)"
    r"|too many tokens|token limit|input (token count|length)|prompt length"
    r"|reduce the length|exceeds max length|maximum model length|max_new_tokens",
    re.IGNORECASE,
)


def failure_for(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if not isinstance(error, openai.OpenAIError | httpx2.HTTPError):
        return Failure(quoted(f"the endpoint's reply is unusable: {error}"))
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        return Failure("the endpoint was silent for too long; see --timeout")
    if isinstance(error, openai.APIConnectionError) or not isinstance(error, openai.APIError):
        cause = error.__cause__ or error
        return Failure(quoted(f"the connection to the endpoint failed: {str(cause) or type(cause).__name__}"))
    # Within a stream, the status is in the error itself.
    code = str(error.status_code if isinstance(error, openai.APIStatusError) else error.code)
    status = int(code) if re.fullmatch("[0-9]{3}", code) else None
    message = quoted(f"the endpoint answered {status or 'with an error'}: {error.body}")
    if status == 413 or (status != 429 and _TOO_LONG.search(str(error.body))):
        return ContextOverflow(message)
    if (wait := retry_after(error)) > _LONGEST_WAIT:
        return FinalFailure(f"{message} (it asks to wait {wait:.0f} s)")
    is_transient = not status or status >= 500 or status in _TRANSIENT
    return (Failure if is_transient and error.code != "insufficient_quota" else FinalFailure)(message)


def retry_after(error: Exception) -> float:
    """In seconds. The client obeys this header only within its own retries, which are off."""
    header = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    with suppress(ValueError):
        return float(header)
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(header)
    return 0


def quoted(message: str) -> str:
    """Servers echo the key in errors. It is hidden before clipping, which could leave half of it."""
    return clip(api_key.hidden_in(message), 1000)
