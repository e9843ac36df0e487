"""Python's side of the benchmark.

`reference.py FOLDER [MODEL]` saves a model, sentences and their vectors in FOLDER, and says
"{}". Then, for each line of its input, it times one round and prints the seconds as JSON.
"""

import ast
import json
import re
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from tokenizers import Tokenizer

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def default_model() -> StaticModel:
    """BERT's vocabulary by 256 float32 values. Speed does not depend on what the values are."""
    path = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json")
    tokenizer = Tokenizer.from_file(path)
    table = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), 256), np.float32)
    return StaticModel(table, tokenizer, normalize=True)


def sentences() -> list[str]:
    """The distinct sentences of the standard library's docstrings: real text that is at hand."""
    library = Path(sysconfig.get_path("stdlib"))
    found: dict[str, None] = {}
    for path in sorted([*library.glob("*.py"), *library.glob("*/*.py")]):
        if path.parent.name in ("test", "site-packages"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, DOCUMENTED):
                prose = " ".join((ast.get_docstring(node) or "").split())
                found |= dict.fromkeys(re.split(r"(?<=\.) (?=[A-Z])", prose))
    return [text for text in found if text.isprintable() and 5 <= len(text.split()) <= 60]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_round(model: StaticModel, texts: list[str]) -> dict[str, float]:
    # `model.tokenize` would also build a Python list for each text, which `encode` does not.
    tokenize = model.rust_tokenizer.tokenize
    return {
        "encode": seconds(lambda: model.encode(texts)),
        "tokenize": seconds(lambda: tokenize(texts, max_length=model.max_length)),
    }


def main() -> None:
    folder = Path(sys.argv[1])
    model = StaticModel.from_pretrained(sys.argv[2]) if len(sys.argv) > 2 else default_model()
    texts = sentences()
    model.save_pretrained(folder)
    (folder / "texts.json").write_text(json.dumps(texts))
    model.encode(texts).astype(np.float32).tofile(folder / "vectors.bin")
    print("{}", flush=True)
    for _ in sys.stdin:
        print(json.dumps(time_round(model, texts)), flush=True)


if __name__ == "__main__":
    main()
