"""Tiny random models of every family, saved as their publishers save them."""

import json
import random

import sentencepiece

SENTENCES = [
    "The cat sat on the mat.",
    "We read three books in the library, and then we went home!",
    "Is the water clean?",
    "My sister bought a red bicycle yesterday.",
    "Doctors say that 12 children (of 345) cannot find the key: X6, 7890.",
    "Die Kinder können den Schlüssel nicht finden.",
    "我姐姐昨天买了一辆红色的自行车。",
    "老师向学生们解释了一个重要的问题。",
]
# Wide weights make a random model's choices depend on its input, and far from ties.
_VASWANI = {
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 48,
    "decoder_ffn_dim": 48,
    "max_position_embeddings": 256,
    "init_std": 0.4,
    "scale_embedding": True,
}
_T5 = {"d_model": 32, "d_kv": 12, "d_ff": 48, "num_layers": 3, "num_decoder_layers": 2, "num_heads": 4}
_T5_TASKS = {"translation_en_to_de": {"prefix": "translate English to German: "}}


def train_subwords(path, size=150, **settings):
    """Returns the pieces."""
    shuffled = random.Random(0)
    words = " ".join([*SENTENCES, "translate English to German:"]).split()
    text = [" ".join(shuffled.sample(words, 6)) for _ in range(300)]
    with path.open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1,
            num_threads=1,
            minloglevel=2,
            **settings,
        )
    subwords = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [subwords.id_to_piece(index) for index in range(len(subwords))]


def _write_ids(path, tokens):
    path.write_text(json.dumps({token: index for index, token in enumerate(tokens)}))


def _randomised(model):
    """Norms and biases start at ones and zeros, which would hide a mix-up among them."""
    import torch

    for name, tensor in model.state_dict().items():
        if "norm" in name or name.endswith("bias"):
            tensor += 0.3 * torch.randn_like(tensor)
    return model.eval()


def _marian(folder, tags=(), separate=False):
    import transformers

    source = train_subwords(folder / "source.spm")[3:]
    target = train_subwords(folder / "target.spm", 130)[3:]
    # Reversed, so that SentencePiece's own ids would be wrong.
    source_tokens = ["</s>", "<unk>", *tags, *dict.fromkeys(source[::-1] + target * (not separate)), "<pad>"]
    target_tokens = source_tokens
    if separate:
        fillers = [f"filler{index}" for index in range(len(source) - len(target))]
        target_tokens = ["</s>", "<unk>", *target, *fillers, "<pad>"]
        _write_ids(folder / "target_vocab.json", target_tokens)
    _write_ids(folder / "vocab.json", source_tokens)
    tokenizer = transformers.MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")),
        target_vocab_file=str(folder / "target_vocab.json") if separate else None,
        separate_vocabs=separate,
        source_lang="eng",
        target_lang="zho" if tags else "deu",
    )
    pad = len(source_tokens) - 1
    config = transformers.MarianConfig(
        vocab_size=len(source_tokens),
        decoder_vocab_size=len(target_tokens),
        share_encoder_decoder_embeddings=not separate,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=None,
        activation_function="swish",
        **_VASWANI,
    )
    model = _randomised(transformers.MarianMTModel(config))
    model.model.decoder.embed_tokens.weight.data[pad] = 0
    model.generation_config.bad_words_ids = [[pad]]
    return model, tokenizer


def _m2m100_network(size):
    import transformers

    config = transformers.M2M100Config(vocab_size=size, **_VASWANI)
    return _randomised(transformers.M2M100ForConditionalGeneration(config))


def _m2m100(folder):
    import transformers

    pieces = train_subwords(folder / "sentencepiece.bpe.model", model_type="bpe")[3:]
    _write_ids(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *pieces[::-1]])
    tokenizer = transformers.M2M100Tokenizer(
        str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model"), src_lang="en"
    )
    tokenizer.add_special_tokens({"extra_special_tokens": list(tokenizer.lang_token_to_id)})
    return _m2m100_network(4 + len(pieces) + 100 + 8), tokenizer


def _nllb(folder, legacy=False):
    import transformers
    from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES

    train_subwords(folder / "sentencepiece.bpe.model", model_type="bpe")
    tokenizer = transformers.NllbTokenizer.from_pretrained(
        folder, src_lang="eng_Latn", legacy_behaviour=legacy
    )
    tokenizer.add_special_tokens({"extra_special_tokens": FAIRSEQ_LANGUAGE_CODES})
    return _m2m100_network(len(tokenizer) + 2), tokenizer


def _t5(folder, family="T5", tags=(), untied=False, **settings):
    import torch
    import transformers

    ids = {"unk_id": 0, "pad_id": 1, "eos_id": 2} if tags else {"pad_id": 0, "eos_id": 1, "unk_id": 2}
    train_subwords(folder / "spiece.model", bos_id=-1, user_defined_symbols=list(tags), **ids)
    tokenizer = transformers.T5Tokenizer.from_pretrained(folder, extra_ids=0 if tags else 4)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer) + 3,
        decoder_start_token_id=0,
        pad_token_id=ids["pad_id"],
        eos_token_id=ids["eos_id"],
        tie_word_embeddings=not untied,
        initializer_factor=3.0,
        **({} if tags else {"task_specific_params": _T5_TASKS}),
        **_T5,
        **settings,
    )
    model = _randomised(getattr(transformers, f"{family}ForConditionalGeneration")(config))
    if untied:
        model.lm_head.weight = torch.nn.Parameter(0.3 * torch.randn_like(model.lm_head.weight))
    return model, tokenizer


# Each family's builder, a target language, the text that goes before a sentence, and the forced first token.
FAMILIES = {
    "marian": (_marian, "de", "", None),
    "marian-tagged": (
        lambda folder: _marian(folder, [">>cmn<<", ">>cmn_Hans<<", ">>cmn_Hant<<"]),
        "zh-Hant",
        ">>cmn_Hant<<",
        None,
    ),
    "marian-separate": (lambda folder: _marian(folder, separate=True), "de", "", None),
    "m2m100": (_m2m100, "zh", "", "__zh__"),
    "nllb": (_nllb, "zh-Hant", "", "zho_Hant"),
    "nllb-legacy": (lambda folder: _nllb(folder, legacy=True), "de", "", "deu_Latn"),
    "t5": (_t5, "de", "translate English to German: ", None),
    "t5-gated": (
        lambda folder: _t5(folder, untied=True, feed_forward_proj="gated-gelu"),
        "de",
        "translate English to German: ",
        None,
    ),
    "mt5": (lambda folder: _t5(folder, "MT5", untied=True), "de", "translate English to German: ", None),
    "umt5": (lambda folder: _t5(folder, "UMT5", untied=True), "de", "translate English to German: ", None),
    "madlad": (
        lambda folder: _t5(
            folder, tags=["<2en>", "<2de>", "<2zh>"], untied=True, feed_forward_proj="gated-gelu"
        ),
        "de",
        "<2de> ",
        None,
    ),
}


def build(family, folder):
    import torch

    torch.manual_seed(1)
    folder.mkdir(parents=True)
    model, tokenizer = FAMILIES[family][0](folder)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
