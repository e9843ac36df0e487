"""Embeds WordNet's definitions as rows, and some of its example sentences as queries.

WordNet is by Princeton University: https://wordnet.princeton.edu
"""

import argparse
import json
import re
import sys
from itertools import batched, groupby
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from numpy.typing import NDArray
from tokenizers import Tokenizer

type Vectors = NDArray[np.float32]

MINILM = "Xenova/all-MiniLM-L6-v2"
QUERIES = 200
MIN_QUERY_LETTERS = 20
BATCH = 64
STATIC_WIDTH = 256
# model2vec's default: a token that is this frequent gets half the weight of a rare one.
HALF_WEIGHT_FREQUENCY = 1e-4


def read_wordnet(folder: Path, rows: int | None) -> dict[str, list[str]]:
    """A gloss follows a bar, and is a definition and then any examples in quotes."""
    files = [folder / f"data.{part}" for part in ("noun", "verb", "adj", "adv")]
    glosses = [gloss for file in files for gloss in re.findall(r" \| (.*)", file.read_text())]
    definitions = sorted({gloss.partition('; "')[0].strip() for gloss in glosses})
    quoted = [text for gloss in glosses for text in re.findall(r'"(.*?)"', gloss)]
    examples = [text for text in quoted if len(text) >= MIN_QUERY_LETTERS]
    random = np.random.default_rng(1)
    return {
        "rows": [definitions[i] for i in random.permutation(len(definitions))[:rows]],
        "queries": [examples[i] for i in random.permutation(len(examples))[:QUERIES]],
    }


class MiniLM:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
        self.tokenizer.no_padding()
        model = hf_hub_download(MINILM, "onnx/model_quantized.onnx")
        self.session = onnxruntime.InferenceSession(model)

    def mean_states(self, sequences: list[list[int]]) -> Vectors:
        """A batch holds sequences of one length, so none is padded."""
        means: dict[int, Vectors] = {}
        order = sorted(range(len(sequences)), key=lambda i: len(sequences[i]))
        for _, equally_long in groupby(order, key=lambda i: len(sequences[i])):
            for batch in batched(equally_long, BATCH):
                ids = np.array([sequences[i] for i in batch], dtype=np.int64)
                masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                states = self.session.run(None, {"input_ids": ids, **masks})[0]
                means.update(zip(batch, states.mean(axis=1), strict=True))
        return np.stack([means[i] for i in range(len(sequences))])

    def encode(self, texts: list[str]) -> Vectors:
        return self.mean_states([self.tokenizer.encode(text).ids for text in texts])


def distil(teacher: MiniLM) -> StaticModel:
    """Follows model2vec's recipe, since its own `distill` needs gigabytes of PyTorch.

    Each token is encoded alone, reduced to the principal components, and weighed by the frequency
    that Zipf's law gives its rank.
    """
    first, last = teacher.tokenizer.encode("").ids
    tokens = range(teacher.tokenizer.get_vocab_size())
    alone = teacher.mean_states([[first, token, last] for token in tokens])
    centred = alone - alone.mean(axis=0)
    reduced = centred @ np.linalg.svd(centred, full_matrices=False).Vh[:STATIC_WIDTH].T
    frequencies = np.reciprocal(np.array(tokens, dtype=np.float32) + 2)[:, None]
    frequencies /= frequencies.sum()
    return StaticModel(reduced / (1 + frequencies / HALF_WEIGHT_FREQUENCY), teacher.tokenizer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", help="a model2vec folder, in place of the distilled model")
    parser.add_argument("--rows", type=int, help="take only so many definitions")
    args = parser.parse_args()

    texts = read_wordnet(args.wordnet, args.rows)
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "texts.json").write_text(json.dumps(texts))
    minilm = MiniLM()
    static = StaticModel.from_pretrained(args.model) if args.model else distil(MiniLM())
    for name, model in ("static", static), ("minilm", minilm):
        print(f"Embedding {len(texts['rows'])} definitions: {name}", file=sys.stderr)
        for kind, some in texts.items():
            vectors = model.encode(some).astype(np.float32)
            # A text with no known token stays all zeros.
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
            np.save(args.out / f"{name}-{kind}.npy", vectors / lengths)


main()
