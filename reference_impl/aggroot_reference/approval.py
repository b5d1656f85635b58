"""Which calls may execute."""

from .ports import Call, Failure, User


def approved(call: Call, risk: str, mode: str, user: User) -> bool:
    """Ask the user unless the mode waives it. A yes is for this one call, and silence is a no."""
    if mode == "auto" or (mode == "safe_only" and risk == "low"):
        return True
    try:
        return user.approve(call)
    except Failure:
        return False
