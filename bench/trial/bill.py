"""Model what one answer costs, in uncached input tokens, from its measured turns and tokens.

The turns and the tokens are measured. The constants here are assumptions, so the bill is called modelled.
"""

from collections.abc import Sequence
from typing import NamedTuple

CACHE_READ, CACHE_WRITE, OUTPUT = 0.1, 1.25, 5.0  # prices, as multiples of an uncached input token
THINKING_TOKENS = 100  # emitted beside each command
ANSWER_TOKENS = 300


class Turn(NamedTuple):
    command_tokens: int
    output_tokens: int


class Conversation(NamedTuple):
    """What surrounds the question."""

    history: int  # tokens before it
    later_turns: int  # each of which reads again all that the answer added


SHORT = Conversation(history=20_000, later_turns=0)
LONG = Conversation(history=60_000, later_turns=20)


def bill(turns: Sequence[Turn], tool_list: int, hook: int, conversation: Conversation = SHORT) -> float:
    """Return the cost of one answer. `tool_list` and `hook` are the tokens that a tool adds before the first turn."""
    total = CACHE_WRITE * hook
    context = conversation.history + tool_list + hook
    for turn in turns:
        emitted = turn.command_tokens + THINKING_TOKENS
        total += CACHE_READ * context + OUTPUT * emitted + CACHE_WRITE * (emitted + turn.output_tokens)
        context += emitted + turn.output_tokens
    total += CACHE_READ * context + OUTPUT * ANSWER_TOKENS
    return total + conversation.later_turns * CACHE_READ * (context - conversation.history)
