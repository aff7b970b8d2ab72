"""Greedy search by us, by Transformers, and by CTranslate2's own converter."""

import json

import xindaya


def assert_same_as_transformers(folder, model, sentences, target, prefix="", forced=None):
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    vocabulary = (
        tokenizer.target_encoder if getattr(tokenizer, "separate_vocabs", False) else tokenizer.get_vocab()
    )
    ids = {**_stored_ids(model), **vocabulary}
    translator = xindaya.load(model, source="en", target=target, threads=1)
    start = {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(forced)} if forced else {}
    outputs = []
    for sentence in sentences:
        ours = translator.translate(sentence, beam=1, raw=True, evidence=True)
        tokens = [ids[step.label] for step in ours.steps]
        was_cut = any("cut off" in fault.message for fault in ours.warnings)
        theirs = network.generate(
            **tokenizer(prefix + sentence, return_tensors="pt"),
            num_beams=1,
            min_new_tokens=1,
            max_new_tokens=len(tokens) + bool(forced) + (not was_cut),
            output_logits=True,
            return_dict_in_generate=True,
            **start,
        )
        ending = [] if was_cut else [network.config.eos_token_id]
        assert tokens + ending == theirs.sequences[0, 1 + bool(forced) :].tolist()
        # The same tokens can hide a wrong scale, which changes beam search. Probabilities cannot.
        logits = torch.cat(theirs.logits[bool(forced) :])[: len(tokens), : len(_stored_ids(model))]
        expected = logits.log_softmax(-1)[range(len(tokens)), tokens].tolist()
        found = [step.scores["log_probability"] for step in ours.steps]
        assert max(abs(a - b) for a, b in zip(expected, found, strict=True)) < 0.02
        outputs.append(tuple(tokens))
    assert len(set(outputs)) > 1, "a model that ignores its input proves nothing"


def _stored_ids(model):
    path = next(path for side in ("shared", "target") if (path := model / f"{side}_vocabulary.json").exists())
    return {token: index for index, token in enumerate(json.loads(path.read_bytes()))}


def assert_same_as_converter(folder, model, sentences, prefix, output, forced=None):
    import ctranslate2
    import transformers

    ctranslate2.converters.TransformersConverter(str(folder)).convert(str(output), quantization="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    sources = [tokenizer.convert_ids_to_tokens(tokenizer.encode(prefix + sentence)) for sentence in sentences]
    # Their converter names T5's spare rows after its sentinels, so neither kind can be told apart by name.
    sentinels = [index for token, index in tokenizer.get_vocab().items() if token.startswith("<extra_id")]
    first_spare = min(sentinels, default=10**9)
    results = []
    for path in (model, output):
        ids = _stored_ids(path)
        found = ctranslate2.Translator(str(path), intra_threads=1).translate_batch(
            sources,
            target_prefix=[[forced]] * len(sources) if forced else None,
            beam_size=3,
            max_decoding_length=30,
            return_scores=True,
        )
        results.append(
            [([min(ids[token], first_spare) for token in one.hypotheses[0]], one.scores[0]) for one in found]
        )
    for (ours, our_score), (theirs, their_score) in zip(*results, strict=True):
        assert ours == theirs
        assert abs(our_score - their_score) < 1e-3
