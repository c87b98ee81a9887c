"""The encoders that the operator allows. No other is ever fetched or loaded."""

from pathlib import Path

from ...errors import InvalidError, listed, quoted
from ...settings import Settings


class UnusableEncoderError(Exception):
    """Its message says why an encoder cannot be loaded, in words that may be shown to a client."""


def allowed_encoders(settings: Settings) -> dict[str, str]:
    """Return each encoder's source by its name. A folder is named without its path, so that no request holds a path."""
    return {Path(source).name if is_folder(source) else source: source for source in settings.encoder_sources}


def is_folder(source: str) -> bool:
    return source.startswith(("/", ".", "~")) or Path(source).is_dir()


def require_allowed(settings: Settings, name: str | None) -> str:
    """Return the name of an allowed encoder. The first one is the default."""
    names = list(allowed_encoders(settings))
    if not names:
        detail = "No encoder is allowed. The operator allows one with --allow-encoder, or in ENTROPICK_ENCODERS."
        raise InvalidError(
            "encoder_not_allowed", f"{detail} The default model needs none.", encoder=name, allowed=names
        )
    if name is not None and name not in names:
        detail = f"The encoder {quoted(name)} is not one of {listed(names)}."
        raise InvalidError("encoder_not_allowed", detail, encoder=name, allowed=names)
    return name or names[0]
