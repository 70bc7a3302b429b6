"""Tiny models of each family, of transformers' real classes. The text is model-written."""

import io
import itertools
import json

import sentencepiece
import torch
import transformers

ANIMALS = {"Kissa": "cat", "Koira": "dog", "Hevonen": "horse", "Lintu": "bird", "Karhu": "bear"}
ACTIONS = {
    "nukkuu": "sleeps",
    "syö": "eats",
    "juoksee": "runs",
    "odottaa": "waits",
    "juo": "drinks",
}
TIMES = {"tänään": "today", "nyt": "now", "usein": "often", "täällä": "here", "yksin": "alone"}
ALPHABET = "abcdefghijklmnopqrstuvwxyzäö ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 [ ] , . : ! ? -"
BART = {
    "d_model": 48,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "scale_embedding": True,
    "encoder_attention_heads": 3,
    "decoder_attention_heads": 3,
    "dropout": 0.0,
    "encoder_ffn_dim": 72,
    "decoder_ffn_dim": 72,
    "max_position_embeddings": 512,
    "init_std": 0.1,  # so that each block counts for as much as in a real model
}


def pairs(animals=ANIMALS):
    return [
        (f"{animal} {action} {time}.", f"The {animals[animal]} {ACTIONS[action]} {TIMES[time]}.")
        for animal, time, action in itertools.product(animals, TIMES, ACTIONS)
    ]


# The trained model knows this word, and seldom uses it.
HOUNDS = pairs({"Koira": "hound"})
_MASKED = [(f"{s[:-1]} X1.", f"{t[:-1]} X1.") for s, t in pairs()[::3]]
_WORDS = [*ANIMALS.items(), *ACTIONS.items(), *TIMES.items()]
CORPUS = pairs() * 3 + HOUNDS + _MASKED * 2 + _WORDS * 2
_SOURCES, _TARGETS = map(list, zip(*CORPUS, strict=True))


def _sentencepiece(lines, path, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines, ALPHABET]),
        model_writer=model,
        vocab_size=170,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [(processor.id_to_piece(i), processor.get_score(i)) for i in range(3, len(processor))]


def _vocabulary(path, *lists):
    tokens = dict.fromkeys(
        each if isinstance(each, str) else each[0] for own in lists for each in own
    )
    path.write_text(json.dumps({token: number for number, token in enumerate(tokens)}))
    return str(path)


def marian(scratch, source="fi", target="en", codes=(), separate=False):
    files = [str(scratch / name) for name in ("source.spm", "target.spm")]
    own = _sentencepiece(_SOURCES, scratch / "source.spm", model_type="bpe"), codes
    other = _sentencepiece(_TARGETS, scratch / "target.spm", model_type="bpe")
    special = ["</s>", "<unk>", "<pad>"]
    tokenizer = transformers.MarianTokenizer(
        *files,
        _vocabulary(scratch / "vocab.json", special, *own, [] if separate else other),
        _vocabulary(scratch / "target_vocab.json", special, other) if separate else None,
        source_lang=source,
        target_lang=target,
        separate_vocabs=separate,
    )
    config = transformers.MarianConfig(
        vocab_size=len(tokenizer.encoder),
        decoder_vocab_size=len(tokenizer.decoder),
        share_encoder_decoder_embeddings=not separate,
        activation_function="gelu" if separate else "swish",
        pad_token_id=2,
        decoder_start_token_id=2,
        **BART,
    )
    return transformers.MarianMTModel(config), tokenizer


def m2m(scratch):
    pieces = _sentencepiece(_SOURCES + _TARGETS, scratch / "sp.model", model_type="bpe")
    vocabulary = _vocabulary(scratch / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>"], pieces)
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(scratch / "sp.model"))
    config = transformers.M2M100Config(vocab_size=len(tokenizer.encoder) + 108, **BART)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer


def nllb(scratch, legacy=False):
    merges = [("▁", "T"), ("h", "e"), ("▁T", "he"), ("i", "s"), ("u", "u")]
    tokens = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "▁",
        *ALPHABET.replace(" ", ""),
        *map("".join, merges),
    ]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = transformers.NllbTokenizer(vocabulary, merges, legacy_behaviour=legacy)
    config = transformers.M2M100Config(vocab_size=len(tokenizer) + 2, **BART)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer


def t5(scratch, gated=False):
    pieces = _sentencepiece(_SOURCES + _TARGETS, scratch / "spiece.model")
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *pieces]
    tokenizer = transformers.T5Tokenizer(vocabulary, extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(vocabulary) + 5,
        d_model=48,
        d_kv=8,
        d_ff=72,
        num_layers=2,
        num_decoder_layers=1,
        num_heads=3,
        decoder_start_token_id=0,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=12,
        feed_forward_proj="gated-gelu" if gated else "relu",
        tie_word_embeddings=not gated,
    )
    config.task_specific_params = {"translation_fi_to_en": {"prefix": "translate to English: "}}
    return transformers.T5ForConditionalGeneration(config), tokenizer


def write(folder, family, trained=False, card="", **options):
    """Save a model as its authors would. An untrained one has no weight left at 0 or 1."""
    torch.manual_seed(0)
    (scratch := folder.with_name(f"{folder.name}-parts")).mkdir()
    model, tokenizer = family(scratch, **options)
    if trained:
        _train(model, tokenizer)
    with torch.no_grad():
        for name, tensor in () if trained else model.state_dict().items():
            if "embed_positions" not in name:
                tensor += torch.randn(tensor.shape) * 0.08
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if card:
        (folder / "README.md").write_text(f"---\n{card}\n---\n")
    return folder


def _train(model, tokenizer, steps=400):
    torch.set_num_threads(1)
    data = tokenizer(_SOURCES, text_target=_TARGETS, padding=True, return_tensors="pt")
    labels = data["labels"].masked_fill(data["labels"] == tokenizer.pad_token_id, -100)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 30, 1 - step / steps)
        rows = torch.randint(len(labels), (32,))
        logits = model(
            data["input_ids"][rows], data["attention_mask"][rows], labels=labels[rows]
        ).logits
        loss = torch.nn.functional.cross_entropy(logits.mT, labels[rows], label_smoothing=0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
