"""What a lookahead model's `batchpunct.json` holds under `settings`."""

import math
from dataclasses import dataclass
from typing import Final

from batchpunct.errors import UsageError

MOST_LOOKAHEAD: Final = 16
CASINGS: Final = ("unchanged", "sentences", "likeliest")


@dataclass(frozen=True)
class LookaheadSettings:
    # The causal model's folder or hub id. Empty: the model is in this folder.
    base: str = ""
    # The subfolder with a LoRA adapter, if there is one.
    adapter: str = ""
    # K of the formula, in tokens.
    lookahead: int = 2
    # Fitted for K = 2 on English talks; see docs/lookahead.md.
    alpha: float = 0.5
    tau: float = 0.2
    # How the model sees words. "unchanged": as given. "sentences": with a capital after a sentence end.
    # "likeliest": that, and elsewhere in the case that the model finds likeliest.
    casing: str = "likeliest"

    def __post_init__(self) -> None:
        if not isinstance(self.lookahead, int) or not 0 <= self.lookahead <= MOST_LOOKAHEAD:
            raise UsageError(f"lookahead must be from 0 to {MOST_LOOKAHEAD} tokens, not {self.lookahead}")
        if not 0 <= self.alpha <= 1 or not math.isfinite(self.tau):
            raise UsageError("alpha must be from 0 to 1, and tau a number")
        if self.casing not in CASINGS:
            raise UsageError(f"casing must be one of {', '.join(CASINGS)}, not {self.casing!r}")
