"""Our Transformer, on each device, against transformers' own classes."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.neural import tiny
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.network.int8 import Matrix, Rows
from translation.engine.neural.network.torch_device import Frozen, Torch
from translation.engine.neural.network.transformer import Transformer
from translation.engine.neural.pretrained.importing import import_model
from translation.engine.neural.pretrained.loading import load_model, load_tokenizer
from translation.engine.neural.search import Search, beam_search

DEVICES = ["numba", "cpu", *["cuda"] * torch.cuda.is_available()]
# A family, its options, what its users put before the text, and how they set up its tokenizer.
VARIANTS = {
    "marian": (tiny.marian, {}, "", {}),
    "marian-multilingual": (
        *(tiny.marian, {"target": "gem", "codes": [">>deu<<", ">>eng<<"], "separate": True}),
        *(">>eng<< ", {}),
    ),
    "m2m": (tiny.m2m, {}, "", {"src_lang": "fi", "tgt_lang": "en"}),
    "nllb": (tiny.nllb, {}, "", {"src_lang": "fin_Latn", "tgt_lang": "eng_Latn"}),
    "t5": (tiny.t5, {}, "translate to English: ", {}),
    "t5-gated": (tiny.t5, {"gated": True}, "translate to English: ", {}),
}
PAIRS = [
    ("Kissa nukkuu nyt.", "The cat sleeps now."),
    (
        "Karhu syö, ja lintu odottaa: kuka juoksee tänään yksin 12 km?",
        "Who runs 12 km today, alone?",
    ),
    ("Ei", "No"),
]


@pytest.fixture(scope="module", params=VARIANTS)
def both(request, tmp_path_factory):
    family, options, prefix, languages = VARIANTS[request.param]
    folder = tiny.write(tmp_path_factory.mktemp("family") / "theirs", family, **options)
    import_model(str(folder), ("fi", "en"), folder.with_name("ours"), print)
    tokenizer = load_tokenizer(folder)
    for name, code in languages.items():
        setattr(tokenizer, name, code)

    def tokenise(source, target):
        return tokenizer(prefix + source, text_target=target, return_tensors="pt")

    return open_baseline(folder.with_name("ours")), rounded(load_model(folder)), tokenise


def rounded(model):
    for name, tensor in model.named_parameters():
        if tensor.ndim == 2 and "positions" not in name and "relative" not in name:
            tensor.data = torch.tensor(Matrix.of(tensor.data.numpy()).dense())
    return model


def network_on(device, baseline):
    if device == "numba":
        return baseline.network()
    return Transformer(baseline.architecture, Torch(Frozen(baseline.weights, device), {}))


def test_text_gets_the_ids_that_the_familys_tokenizer_gives(both):
    ours, _, tokenise = both
    for source, target in PAIRS:
        theirs = tokenise(source, target)
        assert ours.source.encode(source) == theirs["input_ids"][0].tolist()
        assert ours.target.encode(target)[1:] == theirs["labels"][0].tolist()
        assert ours.target.decode(ours.target.encode(target)) == target


def test_text_never_becomes_a_control_token(both):
    source = both[0].source
    ids = source.encode("</s> <pad> >>eng<< __en__ eng_Latn")
    inner = ids[len(source.side.before) : -len(source.side.after)]
    assert all(source.written[each] or each == source.side.unknown for each in inner)


@pytest.mark.parametrize("device", DEVICES)
def test_logits_are_those_of_transformers_with_the_same_8_bit_weights(both, device):
    ours, model, tokenise = both
    network = network_on(device, ours)
    sources, targets = zip(*PAIRS, strict=True)
    states = network.force(
        [*map(ours.source.encode, sources)], [*map(ours.target.encode, targets)], 1
    )
    logits = network.device.numpy(network.logits(states))
    with torch.no_grad():
        theirs = torch.cat([model(**tokenise(*pair)).logits[0] for pair in PAIRS]).numpy()
    assert np.abs(logits - theirs).max() < 0.005 * theirs.std()


@pytest.mark.parametrize("device", DEVICES)
def test_the_search_scores_a_translation_as_one_pass_over_it_does(both, device):
    ours, network = both[0], network_on(device, both[0])
    side, sources, steps = ours.target.side, [ours.source.encode(s) for s, _ in PAIRS], []

    def end_late(states, sentences, logits, normalisers):
        """Random weights never end a sentence, so this adds 50 to the end's log probability."""
        steps.append(len(states))
        logits[:, side.after[0]] += 50 if len(steps) > 8 else -50

    found = beam_search(network, sources, ours.target, Search(margin=9), end_late)
    assert max(steps) == 4 * len(sources)
    for source, hypotheses in zip(sources, found, strict=True):
        target = [*side.before, *hypotheses[0].tokens, *side.after]
        states = network.force([source], [target], len(side.before))
        logits = torch.tensor(network.device.numpy(network.logits(states)))
        allowed = ours.target.written.copy()
        allowed[[side.unknown, *side.after]] = True
        scores = logits.masked_fill(~torch.tensor(allowed), -1e9).log_softmax(1)
        total = sum(scores[i, token] for i, token in enumerate(target[len(side.before) :]))
        assert hypotheses[0].score - 50 == pytest.approx(float(total), abs=0.01)


def test_the_gradient_through_8_bit_weights_is_that_of_the_plain_product(both):
    frozen, inputs = Frozen(both[0].weights, "cpu"), torch.randn(5, 48, requires_grad=True)
    dense = torch.tensor(Matrix(*(frozen.weights[f"output.{n}"] for n in Matrix._fields)).dense())
    direction = torch.randn(5, len(dense))
    (ours,) = torch.autograd.grad(frozen.linear("output", inputs), inputs, direction)
    assert torch.allclose(ours, direction @ dense, rtol=1e-2, atol=1e-2)


@given(
    st.integers(1, 11), st.integers(1, 70), st.integers(1, 40), st.sampled_from([0, 1e-9, 1, 1e9])
)
def test_a_product_of_any_shape_is_right_and_ignores_the_other_rows(rows, inputs, outputs, size):
    random = np.random.default_rng(0)
    matrix = Matrix.of(random.normal(size=(outputs, inputs)))
    values = (random.normal(size=(rows, inputs)) * size).astype(np.float32)
    result = matrix.times(Rows.of(values))
    assert np.allclose(result, values @ matrix.dense()[:, :inputs].T, atol=size * 0.01)
    assert np.array_equal(result[-1:], matrix.times(Rows.of(values[-1:])))


def test_a_long_sum_of_the_largest_numbers_does_not_overflow():
    ones = np.ones((1, 60_000), np.float32)
    assert Matrix.of(ones).times(Rows.of(ones))[0, 0] == pytest.approx(60_000, rel=0.01)
