"""The programs that benchmarks/neural.py times, each in a process of its own.

A translator prints its CPU seconds, without loading, and then a line for each line of its input.
The peers need `pip install ctranslate2 accelerate`.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import lines_of

PREFIX = "translate English to German: "
BEAM, BATCH, LONGEST = 4, 32, 300
Translate = Callable[[list[str]], list[str]]


def ours(model: str) -> Translate:
    from translation.engine.neural.translator import NeuralTranslator

    translator = NeuralTranslator(Path(model))
    return lambda lines: [output.text for output in translator.translations(lines)]


def ctranslate2(model: str, converted: str) -> Translate:
    import ctranslate2
    from transformers import AutoTokenizer

    if not Path(converted).exists():
        ctranslate2.converters.TransformersConverter(model).convert(converted, quantization="int8")
    tokenizer = AutoTokenizer.from_pretrained(model)
    translator = ctranslate2.Translator(converted, compute_type="int8", intra_threads=1)

    def translate(lines: list[str]) -> list[str]:
        tokens = [tokenizer.convert_ids_to_tokens(tokenizer.encode(PREFIX + own)) for own in lines]
        results = translator.translate_batch(tokens, beam_size=BEAM, max_batch_size=BATCH)
        ids = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return list(tokenizer.batch_decode(ids, skip_special_tokens=True))

    return translate


def generate(model: str) -> Translate:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSeq2SeqLM.from_pretrained(model)

    def translate(lines: list[str]) -> list[str]:
        ordered, done = sorted(set(lines), key=len), {}
        for first in range(0, len(ordered), BATCH):
            batch = ordered[first : first + BATCH]
            inputs = tokenizer([PREFIX + own for own in batch], padding=True, return_tensors="pt")
            ids = network.generate(
                **inputs, num_beams=BEAM, max_length=LONGEST, early_stopping=True
            )
            done |= zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True)
        return [done[line] for line in lines]

    return translate


def train(model: str, corpus: str, out: str) -> None:
    """Fine-tune with every default but the learning rate, whose default is too low for T5."""
    import torch
    import transformers as library

    torch.set_num_threads(1)  # more would add their waiting to its CPU time
    tokenizer = library.AutoTokenizer.from_pretrained(model)
    network = library.AutoModelForSeq2SeqLM.from_pretrained(model)
    pairs = zip(*(lines_of(Path(f"{corpus}.{lang}")) for lang in ("en", "de")), strict=True)
    trainer = library.Seq2SeqTrainer(
        network,
        library.Seq2SeqTrainingArguments(out, learning_rate=5e-4, save_strategy="no"),
        library.DataCollatorForSeq2Seq(tokenizer, network),
        [tokenizer(PREFIX + source, text_target=target) for source, target in pairs],
    )
    trainer.train()
    trainer.save_model()
    tokenizer.save_pretrained(out)


def main(job: str, *arguments: str) -> None:
    if job == "train":
        return train(*arguments)
    translate = {each.__name__: each for each in (ours, ctranslate2, generate)}[job](*arguments)
    lines = sys.stdin.read().split("\n")[:-1]
    translate(["A first sentence loads what is loaded late."])
    started = time.process_time()
    outputs = translate(lines)
    print(time.process_time() - started, *outputs, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
