"""Train an exported model further with PyTorch, on one process or many.

    torchrun --nproc-per-node 2 docs/finetune.py FOLDER CORPUS [STEPS]

FOLDER is what `nextword export` wrote. Its weights are replaced by the trained ones.
"""

import json
import os
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import distributed, nn


class Network(nn.Module):
    def __init__(self, config):
        super().__init__()
        width, units = config["embedding"], config["hidden"]
        cell = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}[config["cell"]]
        self.embedding = nn.Embedding(config["vocabulary"], width)
        self.rnn = cell(width, units, config["layers"])
        self.projection = (
            nn.Linear(units, width, bias=False) if config["projection"] else nn.Identity()
        )
        self.output = nn.Linear(width if config["projection"] else units, config["outputs"])
        if config["tied"]:
            self.output.weight = self.embedding.weight

    def forward(self, ids, state=None):
        """From ids (time, batch) to logits (time, batch, outputs), and the new state."""
        hidden, state = self.rnn(self.embedding(ids), state)
        return self.output(self.projection(hidden)), state


def load(folder):
    network = Network(json.loads(Path(folder, "config.json").read_text()))
    network.load_state_dict(load_file(Path(folder, "model.safetensors")))
    return network


def main(folder, corpus, steps=200):
    gpu = torch.cuda.is_available()
    device = f"cuda:{os.environ['LOCAL_RANK']}" if gpu else "cpu"

    tokenizer = Tokenizer.from_file(Path(folder, "tokenizer.json")).compile()
    ids = torch.tensor(tokenizer.encode(Path(corpus).read_text("utf-8")).ids, device=device)
    network = load(folder).to(device)
    # The optimizer comes first. Modules that it imports would keep an existing process group
    # alive, and that group's threads can abort Python as it exits.
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    distributed.init_process_group("nccl" if gpu else "gloo")
    torch.manual_seed(distributed.get_rank())
    shared = nn.parallel.DistributedDataParallel(network)
    for _ in range(int(steps)):
        window = ids[torch.randint(len(ids) - 32, (16,)) + torch.arange(33)[:, None]]
        loss = nn.functional.cross_entropy(
            shared(window[:-1])[0].flatten(0, 1), window[1:].flatten()
        )
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()

    if distributed.get_rank() == 0:
        weights = {name: tensor.cpu().clone() for name, tensor in network.state_dict().items()}
        save_file(weights, Path(folder, "model.safetensors"))
        print(f"loss {loss.item():.3f}")
    distributed.barrier()  # no process leaves while another is still at work
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
