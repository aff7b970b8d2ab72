"""Saves the weights of a checkpoint again in other ways."""

import shutil


def resaved(origin, folder, save):
    from safetensors.torch import load_file

    shutil.copytree(origin, folder)
    tensors = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    save({name: tensor.clone() for name, tensor in tensors.items()}, folder)
    return folder


def save_pickle(tensors, folder):
    import torch

    shared = tensors["model.shared.weight"]
    tied = ("model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight", "lm_head.weight")
    torch.save({**tensors, **dict.fromkeys(tied, shared)}, folder / "pytorch_model.bin")


def save_legacy_shards(tensors, folder):
    import torch

    for part in (0, 1):
        shard = folder / f"pytorch_model-0000{part + 1}-of-00002.bin"
        torch.save(dict(list(tensors.items())[part::2]), shard, _use_new_zipfile_serialization=False)
    (folder / "pytorch_model.bin.index.json").write_text("{}")
