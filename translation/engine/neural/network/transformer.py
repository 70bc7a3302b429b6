"""The encoder-decoder Transformer (Vaswani et al. 2017), with the variations of Marian, M2M and T5.

Sentences are laid end to end, a row for each token, so nothing is padded. The same code translates
and trains, on any device.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, offsets, ranges

Tensor: TypeAlias = Any  # of NumPy or torch, with a row for each token
Tokens = Sequence[int]
Attention = Callable[[Tensor, Tensor, Tensor], Tensor]  # takes queries, keys and values
LONGEST = 512  # tokens in a sequence


@dataclass(frozen=True)
class Architecture:
    encoder_layers: int
    decoder_layers: int
    head_size: int
    activation: str
    norm_first: bool  # or else each block's sum is normalised
    centred_norm: bool  # or else it only divides by the root mean square
    epsilon: float
    embedding_scale: float
    attention_scale: float
    output_scale: float


class Visible(NamedTuple):
    """Says which rows of keys each query attends to, in the order of their positions."""

    rows: Ints  # a line for each query, of which the first `counts` hold
    counts: Ints
    positions: Ints  # of the queries

    @classmethod
    def spans(cls, starts: Ints, counts: Ints, positions: Ints) -> Self:
        return cls(starts[:, None] + np.arange(counts.max()), counts, positions)


class Device(Protocol):
    """Does the arithmetic, with one model's weights and perhaps an adapter's."""

    def tensor(self, name: str) -> Tensor | None: ...
    def embed(self, name: str, tokens: Ints) -> Tensor: ...
    def linear(self, inputs: Tensor, *names: str) -> list[Tensor]: ...
    def activate(self, name: str, inputs: Tensor) -> Tensor: ...
    def attention(self, visible: Visible, head_size: int, bias: Tensor | None) -> Attention: ...
    def join(self, parts: Sequence[Tensor]) -> Tensor: ...
    def numpy(self, tensor: Tensor) -> Floats: ...


@dataclass
class Cache:
    """Holds each attention block's keys and values, for a batch of sentences being decoded."""

    source_starts: Ints
    blocks: dict[str, list[Tensor]] = field(default_factory=dict)
    decoded: int = 0  # rows so far


class Transformer:
    def __init__(self, architecture: Architecture, device: Device) -> None:
        self.architecture, self.device = architecture, device

    def encode(self, sources: Sequence[Tokens]) -> Cache:
        tokens, sentences, positions, starts = _packed(sources)
        visible = Visible.spans(starts[sentences], np.diff(starts)[sentences], positions)
        attend = self._attention(visible, "encoder.distances")
        states = self._embed("encoder", tokens, positions)
        for layer in range(self.architecture.encoder_layers):
            states = self._self_attention(f"encoder.{layer}.self", states, attend)
            states = self._feed_forward(f"encoder.{layer}.feed", states)
        states, cache = self._norm("encoder.norm", states), Cache(starts)
        for layer in range(self.architecture.decoder_layers):
            block = f"decoder.{layer}.cross"
            cache.blocks[block] = self.device.linear(states, f"{block}.key", f"{block}.value")
        return cache

    def decode(self, cache: Cache, tokens: Ints, sentences: Ints, history: Visible) -> Tensor:
        """Add a row to the cache for each token. `history` names its own and its forerunners'."""
        starts = cache.source_starts
        source = Visible.spans(starts[sentences], np.diff(starts)[sentences], history.positions)
        to_history = self._attention(history, "decoder.distances")
        to_source = self._attention(source)
        states = self._embed("decoder", tokens, history.positions)
        for layer in range(self.architecture.decoder_layers):
            states = self._self_attention(f"decoder.{layer}.self", states, to_history, cache)
            states = self._cross_attention(f"decoder.{layer}.cross", states, to_source, cache)
            states = self._feed_forward(f"decoder.{layer}.feed", states)
        cache.decoded += len(tokens)
        return self._norm("decoder.norm", states)

    def force(self, sources: Sequence[Tokens], targets: Sequence[Tokens], given: int) -> Tensor:
        """Compute the state before each target token, other than the first `given` of each."""
        tokens, sentences, positions, starts = _packed([target[:-1] for target in targets])
        history = Visible.spans(starts[sentences], positions + 1, positions)
        states = self.decode(self.encode(sources), tokens, sentences, history)
        return states[np.flatnonzero(positions >= given - 1)]

    def logits(self, states: Tensor) -> Tensor:
        return self.device.linear(states * self.architecture.output_scale, "output")[0]

    def _embed(self, side: str, tokens: Ints, positions: Ints) -> Tensor:
        states = self.device.embed(f"{side}.embedding", tokens) * self.architecture.embedding_scale
        table = self.device.tensor(f"{side}.positions")
        return states if table is None else states + table[positions]

    def _attention(self, visible: Visible, bias: str = "") -> Attention:
        biases = self.device.tensor(bias)
        attend = self.device.attention(visible, self.architecture.head_size, biases)
        return lambda queries, *rest: attend(queries * self.architecture.attention_scale, *rest)

    def _self_attention(
        self, block: str, states: Tensor, attend: Attention, cache: Cache | None = None
    ) -> Tensor:
        names = (f"{block}.{part}" for part in ("query", "key", "value"))
        queries, *rest = self.device.linear(self._before(block, states), *names)
        if cache:
            rest = cache.blocks[block] = self._extended(cache, block, rest)
        return self._after(block, states, attend(queries, *rest))

    def _extended(self, cache: Cache, block: str, new: list[Tensor]) -> list[Tensor]:
        """Put new rows after a block's earlier ones, in room that grows by half when it is full."""
        if not cache.decoded:
            return new
        grown, end = [], cache.decoded + len(new[0])
        for room, rows in zip(cache.blocks[block], new, strict=True):
            if end > len(room):
                room = self.device.join([room, rows, room[: len(room) // 2]])
            room[cache.decoded : end] = rows
            grown.append(room)
        return grown

    def _cross_attention(
        self, block: str, states: Tensor, attend: Attention, cache: Cache
    ) -> Tensor:
        (queries,) = self.device.linear(self._before(block, states), f"{block}.query")
        return self._after(block, states, attend(queries, *cache.blocks[block]))

    def _feed_forward(self, block: str, states: Tensor) -> Tensor:
        gated = self.device.tensor(f"{block}.gated.scales") is not None
        names = [f"{block}.in", *[f"{block}.gated"] * gated]
        hidden, *factors = self.device.linear(self._before(block, states), *names)
        hidden = self.device.activate(self.architecture.activation, hidden)
        return self._after(block, states, hidden * factors[0] if gated else hidden)

    def _before(self, block: str, states: Tensor) -> Tensor:
        return self._norm(f"{block}.norm", states) if self.architecture.norm_first else states

    def _after(self, block: str, states: Tensor, result: Tensor) -> Tensor:
        states = states + self.device.linear(result, f"{block}.out")[0]
        return states if self.architecture.norm_first else self._norm(f"{block}.norm", states)

    def _norm(self, name: str, states: Tensor) -> Tensor:
        gain, bias = self.device.tensor(f"{name}.gain"), self.device.tensor(f"{name}.bias")
        if gain is None:
            return states
        if self.architecture.centred_norm:
            states = states - states.mean(-1, keepdims=True)
        variance = (states * states).mean(-1, keepdims=True) + self.architecture.epsilon
        states = states * variance**-0.5 * gain
        return states if bias is None else states + bias


def _packed(sequences: Sequence[Tokens]) -> tuple[Ints, Ints, Ints, Ints]:
    """Lay sequences end to end: the tokens, their sentences and positions, and the starts."""
    lengths = np.array([len(each) for each in sequences])
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    return np.concatenate(sequences), sentences, ranges(0 * lengths, lengths), offsets(lengths)
