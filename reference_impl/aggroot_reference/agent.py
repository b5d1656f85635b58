"""The canonical agent: every field, its type, its limits and its default."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    Strict,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)
from pydantic_core import PydanticCustomError

from .diagnostics import MAX_PROBLEMS

AgentType = Literal["task_oriented", "conversational"]
ApprovalMode = Literal["auto", "safe_only", "always_ask"]
OnError = Literal["retry", "abort", "ask"]

MAX_INTEGER = 2**31 - 1

_NUMBER = "(0|[1-9][0-9]*)"
_PRERELEASE = f"({_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_BUILD = "[0-9A-Za-z-]+"
# pydantic's regex engine runs in linear time, and its `$` does not match before a final line end.
_SEMVER = rf"^{_NUMBER}(\.{_NUMBER}){{2}}(-{_PRERELEASE}(\.{_PRERELEASE})*)?(\+{_BUILD}(\.{_BUILD})*)?$"


def _whole(value: object) -> object:
    """JSON has one kind of number, so 50.0 is 50."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _not_blank(name: str) -> str:
    if not name.strip(" \t\n\v\f\r"):
        raise PydanticCustomError("blank", "must not be blank")
    return name


def _with_few_errors(items: object, validate: ValidatorFunctionWrapHandler) -> object:
    """pydantic keeps an error for every bad item, so cut a long list once it has more than get listed."""
    if isinstance(items, list):
        errors = 0
        for end in range(MAX_PROBLEMS, len(items), MAX_PROBLEMS):
            try:
                validate(items[end - MAX_PROBLEMS : end])
            except ValidationError as invalid:
                errors += invalid.error_count()
                if errors > MAX_PROBLEMS:
                    return validate(items[:end])  # raises them again, with their true indexes
    return validate(items)


T = TypeVar("T")
# None stands for a field that was left out; a stated null is refused.
Omittable = Annotated[T | None, GetPydanticSchema(lambda type_, handler: handler(type_)["schema"])]
# Read from a list and kept as a tuple, so that an agent is immutable all the way down.
Items = Annotated[tuple[T, ...], Strict(False), WrapValidator(_with_few_errors)]
Count = Annotated[int, Field(ge=1, le=MAX_INTEGER), BeforeValidator(_whole)]
Threshold = Annotated[int, Field(ge=2, le=MAX_INTEGER), BeforeValidator(_whole)]


class _Model(BaseModel):
    # Deferred, only Agent's validator is ever built, with the other models inside it.
    model_config = ConfigDict(frozen=True, strict=True, validate_by_name=True, defer_build=True)


def _spelled(key: str, default: object = None, **options: Any) -> Any:
    """A field whose key in a file differs from its attribute."""
    return Field(default, validation_alias=key, serialization_alias=key, **options)


class Loop(_Model):
    max_iterations: Count = 50
    loop_threshold: Threshold = _spelled("loopThreshold", 3)
    max_call_history: Count = _spelled("maxCallHistory", 100, validate_default=True)
    loop_time_window_ms: Count = _spelled("loopTimeWindowMs", 60_000)
    on_error: OnError = "ask"
    hooks: Items[str] = ()

    @field_validator("max_call_history")
    @classmethod
    def _can_hold_a_loop(cls, history: int, info: ValidationInfo) -> int:
        threshold = info.data.get("loop_threshold", 0)  # missing when it was itself refused
        if history < threshold:
            raise PydanticCustomError(
                "short_history",
                "must be at least loopThreshold",
                {"history": history, "threshold": threshold},
            )
        return history


class Memory(_Model):
    sensory_size: Omittable[Count] = _spelled("sensorySize")
    short_term_size: Omittable[Count] = _spelled("shortTermSize")
    enable_vector_search: Omittable[bool] = _spelled("enableVectorSearch")


class ThinkingExample(_Model):
    task: str
    reasoning: str
    action: str


class Example(_Model):
    user: str
    assistant: str


class Agent(_Model):
    """One agent, from either syntax. A field that the file leaves out has its default, or is None."""

    name: Annotated[str, AfterValidator(_not_blank)]
    version: Omittable[Annotated[str, Field(pattern=_SEMVER)]] = None
    description: Omittable[str] = None
    agent_type: AgentType = "task_oriented"
    approval_mode: ApprovalMode = "safe_only"
    tools: Omittable[Items[str]] = None  # None means every tool of the host, () means none
    loop: Loop = Loop.model_construct()
    identity: Omittable[str] = None
    personality: Omittable[Items[str]] = None
    speaking_style: Omittable[Items[str]] = None
    behavior_guidelines: Omittable[Items[str]] = None
    prohibited_actions: Omittable[Items[str]] = None
    thinking_examples: Omittable[Items[ThinkingExample]] = None
    examples: Omittable[Items[Example]] = None
    memory: Omittable[Memory] = None
    when_to_use: Omittable[Items[str]] = _spelled("whenToUse")
    when_not_to_use: Omittable[Items[str]] = _spelled("whenNotToUse")
    preferred_model: Omittable[str] = _spelled("preferredModel")

    def canonical(self) -> dict[str, Any]:
        """The agent as JSON data, with defaults filled in and absent fields left out."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)
