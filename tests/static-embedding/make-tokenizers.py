"""Saves a model for each step that a tokenizer can have, and cases.json: Python's ids for some texts.

Each model spells its pieces byte by byte and marks where they end, so its ids hide no difference.
"""

import json
import random
import sys
import unicodedata
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sentencepiece import SentencePieceNormalizer, set_min_log_level
from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec
from tokenizers import AddedToken, Regex, Tokenizer, models
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

OUT = Path(sys.argv[1])
set_min_log_level(2)
SENTENCES = [
    "한국어를 배웁니다. 값진 삶",
    "Tiếng Việt được viết bằng chữ Quốc ngữ, ở Huế",
    "パンダがバスでデパートへ ﾊﾟﾝﾀﾞ ｶﾞｲﾄﾞ ～ ㍿ 𠮷",
    "Café İstanbul ΟΔΥΣΣΕΥΣ ΐ йод Ångström ﬁn ① ½ ™ ｆｕｌｌ",
    "क्षत्रिय फ़िल्म น้ำ กำ أَحْمَد ؀١٢ שָׁלוֹם",
    "It's 12.50 (or $13)... isn't it?! a_b=c--d - new york_new  york",
    "👩‍👩‍👧 ❤️ ™️ ©‍❤ 👍🏽 🇻🇳 1️⃣",
]
ODD = "\0\x01\t\n\r\x0b\x0c\x1f\x7f\x85\x8f\xa0\xad\u0301\u0308\u1680\u200b\u200d\u2028\u2581\u3000\ufeff\ufffd"
rng = random.Random(0)
FORMS = [unicodedata.normalize(form, text) for text in SENTENCES for form in ("NFC", "NFD")]
BITS = [[*ODD, "\r\n"], [*" -abª²ſ", "new york", "[X]"], [*"".join(SENTENCES + FORMS)]]
MIXED = ["".join(rng.choice(rng.choice(BITS)) for _ in range(8)) for _ in range(600)]
TEXTS = ["", " ", "a \u200d\u0301b", *SENTENCES, *FORMS, *MIXED]


def precompiled(**rules):
    spec = SentencePieceNormalizer(**rules).serialized_normalizer_spec()
    return n.Precompiled(NormalizerSpec.FromString(spec).precompiled_charsmap)


own_rules = OUT / "rules.tsv"
own_rules.write_text("61\t41 41\n62 301\t42\n62 308\t\n9\t\nD A\t2F\n1161\tFEFF\n")
NORMALIZERS = {
    "Bert": n.BertNormalizer(),
    "Bert, cased": n.BertNormalizer(False, False, True, False),
    "ByteLevel": n.ByteLevel(),
    "Lowercase": n.Lowercase(),
    **{form: getattr(n, form)() for form in ("NFC", "NFD", "NFKC", "NFKD")},
    "Nmt": n.Nmt(),
    "Precompiled, as in XLM-R and T5": precompiled(rule_name="nmt_nfkc"),
    "Precompiled, folding case": precompiled(rule_name="nfkc_cf"),
    "Precompiled, with rules of its own": precompiled(rule_tsv=str(own_rules)),
    "Prepend": n.Sequence([n.Strip(), n.Prepend("▁")]),
    "Replace": n.Sequence([n.Replace("a", "$&$$"), n.Replace(Regex(r"\s+|\d"), "$1")]),
    "Strip, left": n.Strip(True, False),
    "Strip, right": n.Strip(False, True),
    "StripAccents": n.Sequence([n.NFD(), n.Sequence([n.StripAccents()])]),
}
assert {type(step).__name__ for step in NORMALIZERS.values()} | {
    "Prepend",
    "Replace",
    "StripAccents",
} == {kind.__name__ for kind in n.Normalizer.__subclasses__()}
BEHAVIORS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
SPLITTERS = {
    "Bert": p.BertPreTokenizer(),
    "ByteLevel": p.ByteLevel(),
    "ByteLevel, whole": p.ByteLevel(add_prefix_space=False, use_regex=False),
    "CharDelimiterSplit": p.CharDelimiterSplit("-"),
    "Digits": p.Digits(),
    "FixedLength": p.FixedLength(3),
    **{f"Metaspace, {when}": p.Metaspace("▁", when) for when in ("always", "first", "never")},
    "Metaspace, first word": p.Sequence([p.WhitespaceSplit(), p.Metaspace("▁", "first", False)]),
    **{f"Punctuation, {how}": p.Punctuation(how) for how in BEHAVIORS},
    **{f"Split, {how}": p.Split(Regex(r"(\s)|-*"), how) for how in BEHAVIORS},
    **{f"Split, inverted, {how}": p.Split(Regex(r"\p{L}"), how, True) for how in BEHAVIORS},
    "Whitespace": p.Whitespace(),
}
ADDED = {
    "a single word": {"single_word": True},
    "stripping": {"lstrip": True, "rstrip": True},
    "not normalized": {"normalized": False},
}


def spelling(normalizer=None, splitter=None, added=()):
    tokens = ["[UNK]", *(f"<0x{byte:02X}>" for byte in range(256))]
    vocabulary = {token: i for i, token in enumerate(tokens)}
    tokenizer = Tokenizer(
        models.BPE(vocabulary, [], unk_token="[UNK]", byte_fallback=True, end_of_word_suffix="|")
    )
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    tokenizer.add_tokens(list(added))
    return tokenizer


TOKENIZERS = {
    f"pre-tokenizer {name}": spelling(None, step, ["[X]"]) for name, step in SPLITTERS.items()
}
for name, step in NORMALIZERS.items():
    TOKENIZERS[f"normalizer {name}"] = spelling(step)
    # Splitting at spaces lets a model remember words.
    TOKENIZERS[f"normalizer {name}, by words"] = spelling(step, p.WhitespaceSplit())
for name, options in ADDED.items():
    for kind, words in {"words": ["York", "new", "[X]"], "phrases": ["new", "new york"]}.items():
        added = [AddedToken(word, **options) for word in words]
        TOKENIZERS[f"added {kind}, {name}"] = spelling(
            n.BertNormalizer(), p.BertPreTokenizer(), added
        )
    TOKENIZERS[f"added tokens among spaces, {name}"] = spelling(n.Lowercase(), None, added)

cases = {}
for name, tokenizer in TOKENIZERS.items():
    (OUT / name).mkdir()
    (OUT / name / "config.json").write_text('{"max_length": null}')
    tokenizer.save(str(OUT / name / "tokenizer.json"))
    table = np.zeros((tokenizer.get_vocab_size(), 1), np.float32)
    save_file({"embeddings": table}, OUT / name / "model.safetensors")
    cases[name] = [encoding.ids for encoding in tokenizer.encode_batch(TEXTS)]
(OUT / "cases.json").write_text(json.dumps({"texts": TEXTS, "cases": cases}))
