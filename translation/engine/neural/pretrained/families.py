"""Says, for each family of models in transformers, where the parts of our Transformer lie."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from translation.engine.neural.network.transformer import LONGEST, Architecture
from translation.engine.neural.pretrained import languages
from translation.errors import InputError

_SIDES = "encoder", "decoder"
_ACTIVATIONS = {"relu": "relu", "swish": "silu", "silu": "silu", "gelu": "gelu"} | dict.fromkeys(
    ["gelu_new", "gelu_pytorch_tanh"], "gelu_tanh"
)


class Layout(NamedTuple):
    architecture: Architecture
    modules: dict[str, str]  # by our name, that of a linear layer, embedding or norm in the model
    tensors: dict[str, Any]  # whatever is not a module's weight or bias


class Family(NamedTuple):
    layout: Callable[[Any], Layout]
    markers: Callable[[Any, Any, tuple[str, str], Sequence[str]], languages.Markers]


def _t5(model: Any) -> Layout:
    config, modules, tensors = model.config, {"output": "lm_head"}, {}
    attention = {"query": "q", "key": "k", "value": "v", "out": "o"}
    feed = {"in": "wi_0", "gated": "wi_1"} if config.is_gated_act else {"in": "wi"}
    blocks = {
        "self": ("SelfAttention", attention),
        "cross": ("EncDecAttention", attention),
        "feed": ("DenseReluDense", feed | {"out": "wo"}),
    }
    for side in _SIDES:
        stack = getattr(model, side)
        modules[f"{side}.embedding"] = f"{side}.embed_tokens"
        modules[f"{side}.norm"] = f"{side}.final_layer_norm"
        for layer in range(len(stack.block)):
            for place, block in enumerate(_blocks(side)):
                ours, theirs = f"{side}.{layer}.{block}", f"{side}.block.{layer}.layer.{place}"
                module, parts = blocks[block]
                modules |= {f"{ours}.{a}": f"{theirs}.{module}.{b}" for a, b in parts.items()}
                modules[f"{ours}.norm"] = f"{theirs}.layer_norm"
        reach = config.relative_attention_max_distance
        biases = stack.block[0].layer[0].SelfAttention.compute_bias(reach + 1, 2 * reach + 1)
        tensors[f"{side}.distances"] = biases[0, :, reach]
    architecture = Architecture(
        encoder_layers=config.num_layers,
        decoder_layers=config.num_decoder_layers,
        head_size=config.d_kv,
        activation=_activation(config.dense_act_fn),
        norm_first=True,
        centred_norm=False,
        epsilon=config.layer_norm_epsilon,
        embedding_scale=1.0,
        attention_scale=1.0,
        output_scale=config.d_model**-0.5 if config.scale_decoder_outputs else 1.0,
    )
    return Layout(architecture, modules, tensors)


def _marian(model: Any) -> Layout:
    layout = _like_bart(model, norm_first=False)
    for side in _SIDES:
        table = getattr(model.model, side).embed_positions.weight
        layout.tensors[f"{side}.positions"] = _long_enough(table)
    layout.tensors["output.bias"] = model.final_logits_bias[0]
    return layout


def _m2m(model: Any) -> Layout:
    layout = _like_bart(model, norm_first=True)
    for side in _SIDES:
        table = getattr(model.model, side).embed_positions.weights[model.config.pad_token_id + 1 :]
        layout.tensors[f"{side}.positions"] = _long_enough(table)
        layout.modules[f"{side}.norm"] = f"model.{side}.layer_norm"
    return layout


def _like_bart(model: Any, norm_first: bool) -> Layout:
    config, modules = model.config, {"output": "lm_head"}
    if config.encoder_attention_heads != config.decoder_attention_heads:
        raise InputError("The model's encoder and decoder have different numbers of heads.")
    attention = {"query": ".q_proj", "key": ".k_proj", "value": ".v_proj", "out": ".out_proj"}
    attention["norm"] = "_layer_norm"
    blocks = {
        "self": {part: f"self_attn{name}" for part, name in attention.items()},
        "cross": {part: f"encoder_attn{name}" for part, name in attention.items()},
        "feed": {"in": "fc1", "out": "fc2", "norm": "final_layer_norm"},
    }
    for side in _SIDES:
        modules[f"{side}.embedding"] = f"model.{side}.embed_tokens"
        for layer in range(getattr(config, f"{side}_layers")):
            for block in _blocks(side):
                ours, theirs = f"{side}.{layer}.{block}", f"model.{side}.layers.{layer}"
                modules |= {f"{ours}.{a}": f"{theirs}.{b}" for a, b in blocks[block].items()}
    head_size = config.d_model // config.decoder_attention_heads
    architecture = Architecture(
        encoder_layers=config.encoder_layers,
        decoder_layers=config.decoder_layers,
        head_size=head_size,
        activation=_activation(config.activation_function),
        norm_first=norm_first,
        centred_norm=True,
        epsilon=model.model.decoder.layers[0].final_layer_norm.eps,
        embedding_scale=config.d_model**0.5 if config.scale_embedding else 1.0,
        attention_scale=head_size**-0.5,
        output_scale=1.0,
    )
    return Layout(architecture, modules, {})


def _blocks(side: str) -> list[str]:
    return ["self", "cross", "feed"] if side == "decoder" else ["self", "feed"]


def _long_enough(positions: Any) -> Any:
    if len(positions) < LONGEST:
        raise InputError(f"The model takes {len(positions)} tokens, and {LONGEST} are needed.")
    return positions[:LONGEST]


def _activation(name: str) -> str:
    if name not in _ACTIVATIONS:
        raise InputError(f"The model's activation function, {name}, is not supported.")
    return _ACTIVATIONS[name]


# By `model_type` in config.json. NLLB has M2M-100's.
FAMILIES = {
    "marian": Family(_marian, languages.of_marian),
    "m2m_100": Family(_m2m, languages.of_m2m),
    "t5": Family(_t5, languages.of_t5),
}
