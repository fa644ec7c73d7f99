"""Load the dated prices of each model, and work out the cost of carrying text through a conversation.

Invariant: a model is priced by its own row or not at all.
"""

import math
import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.errors import DaypackError
from ...indexer.text.decode import decode

DEFAULT_MODEL = "claude-opus-5-6"  # Claude Code's
MILLION = 1_000_000
# Bedrock writes `us.anthropic.claude-sonnet-4-5-20250929-v1:0`, Vertex `claude-sonnet-4-5@20250929`, and either may
# put a resource's path in front. Claude Code adds `[1m]` for a long context.
_PREFIXES = re.compile(r"^(.*/)?(([a-z-]+\.)?anthropic\.)?")
_SUFFIXES = re.compile(r"(-\d{8})?(-v\d+(:\d+)?)?(@\w+)?(\[1m\])?$")


class Usage(NamedTuple):
    """Usage counts the tokens of one request by how they are billed."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return sum(self) - self.output


@dataclass(frozen=True)
class Price:
    """Prices are dollars for a million tokens, times `long_factor` for a prompt above `long_prompt` tokens."""

    input: float
    output: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    long_prompt: float = math.inf
    long_factor: float = 1

    def bill(self, usage: Usage) -> float:
        """Return the dollars that one request cost."""
        return sum(tokens * getattr(self, kind) for kind, tokens in usage._asdict().items()) * self._scale(usage)

    def rates(self, usage: Usage) -> tuple[float, float]:
        """Return what this request paid to write one token to the cache, and to read one."""
        write = self.cache_write_1h if usage.cache_write_1h > usage.cache_write else self.cache_write
        return write * self._scale(usage), self.cache_read * self._scale(usage)

    def carried(self, tokens: float, turns: float) -> float:
        """Return the cost of text that `turns` requests hold: the first writes it to the cache, the others read it."""
        return tokens * (self.cache_write + self.cache_read * (turns - 1)) / MILLION if turns else 0.0

    def _scale(self, usage: Usage) -> float:
        return (self.long_factor if usage.prompt > self.long_prompt else 1) / MILLION


@dataclass(frozen=True)
class Prices:
    date: str
    models: dict[str, Price]

    def find(self, model: str) -> Price | None:
        """Return a model's price, by its exact id or else by the model's own name within that id."""
        name = _SUFFIXES.sub("", _PREFIXES.sub("", model), count=1)
        return self.models.get(model) or self.models.get(name)

    def require(self, model: str) -> Price:
        if (price := self.find(model)) is None:
            raise DaypackError(f"No price for {model!r}. Give one with --prices, or use: {', '.join(self.models)}.")
        return price


def load_prices(override: Path | None = None) -> Prices:
    """Return the prices that ship with daypack, with the rows of the user's file over them."""
    shipped = _read(Path(__file__).with_name("prices.toml"))
    if override is None:
        return shipped
    own = _read(override)
    return Prices(f"{shipped.date}, and {own.date} in {override.name}", shipped.models | own.models)


def _read(path: Path) -> Prices:
    try:
        table = tomllib.loads(decode(path.read_bytes()) or "")
        models: dict[str, dict[str, Any]] = table["models"]
        for name, row in models.items():
            if not all(type(number) in (int, float) and 0 <= number < math.inf for number in row.values()):
                raise ValueError(f"{name} has a price that is not a number from 0 up")
        return Prices(str(table.get("date", "undated")), {name: Price(**row) for name, row in models.items()})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        needed = ", ".join(field.name for field in fields(Price)[: len(Usage._fields)])
        raise DaypackError(f"Cannot read {path}: {error}. Give each [models.NAME] table {needed}.") from None
