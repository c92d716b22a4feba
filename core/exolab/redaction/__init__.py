"""Keeping passwords and tokens out of everything that exolab stores or says."""

from exolab.redaction.clues import HIDDEN, is_secret_name
from exolab.redaction.redactor import Redactor, holds_secrets, redact, redact_config
from exolab.redaction.text import hide_credentials

__all__ = [
    "HIDDEN",
    "Redactor",
    "hide_credentials",
    "holds_secrets",
    "is_secret_name",
    "redact",
    "redact_config",
]
