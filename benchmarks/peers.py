"""The two PyTorch peers: the reference recipe, and nextword's own model and sampled softmax."""

import math
import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from nextword.network.fast.sampled_softmax import NegativeSampler
from nextword.training.hyperparameters import Hyperparameters


def columns(ids, batch):
    """A stream as `batch` parallel streams: (length, batch)."""
    rows = torch.from_numpy(ids[: len(ids) // batch * batch].astype(np.int64))
    return rows.view(batch, -1).T.contiguous()


def windows(data, length):
    for start in range(0, len(data) - 1, length):
        targets = data[start + 1 : start + 1 + length]
        yield data[start : start + len(targets)], targets.reshape(-1)


class Reference(nn.Module):
    """The settings of PyTorch's word_language_model example, tied."""

    STEPS_TIMED = 100

    def __init__(self, words):
        super().__init__()
        self.embedding, self.output = nn.Embedding(words, 200), nn.Linear(200, words)
        self.rnn, self.drop = nn.LSTM(200, 200, 2, dropout=0.2), nn.Dropout(0.2)
        self.output.weight = self.embedding.weight
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        nn.init.zeros_(self.output.bias)

    def losses(self, data):
        state = None
        for inputs, targets in windows(data, 35):
            hidden, state = self.rnn(self.drop(self.embedding(inputs)), state)
            state = tuple(part.detach() for part in state)
            logits = self.output(self.drop(hidden)).flatten(0, 1)
            yield functional.cross_entropy(logits, targets), len(targets)

    @torch.no_grad()
    def perplexity(self, ids):
        self.eval()
        pairs = [(float(loss) * count, count) for loss, count in self.losses(columns(ids, 10))]
        return math.exp(sum(total for total, _ in pairs) / sum(count for _, count in pairs))

    def epoch(self, ids, rate, steps=None):
        """Train for a pass, or for `steps`. Returns the share of a pass that was done."""
        self.train()
        optimizer, done = torch.optim.SGD(self.parameters(), rate), 0
        for step, (loss, count) in enumerate(self.losses(columns(ids, 20)), 1):
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 0.25)
            optimizer.step()
            done += count
            if step == steps:
                break
        return done / len(ids)


def same_model_speed(ids, words, hidden, width, steps, batch=64, window=32):
    """Tokens a second of nextword's model in PyTorch.

    It has PyTorch's fused LSTM, one sparse gather of the embedding, and a fused Adam in place of
    Muon, which would cost it more.
    """
    table = (torch.randn(words, width) * 0.05).requires_grad_()
    bias = torch.zeros(words, requires_grad=True)
    rnn, projection = nn.LSTM(width, hidden), nn.Linear(hidden, width, bias=False)
    dense = [*rnn.parameters(), projection.weight, bias]
    optimizer, square = torch.optim.Adam(dense, 2e-3, fused=True), torch.zeros(words)
    sampler = NegativeSampler(
        np.bincount(ids, minlength=words),
        Hyperparameters.frequent_negatives,
        Hyperparameters.negatives,
    )
    rng, state, warm_up = np.random.default_rng(0), None, 10

    for step, (inputs, targets) in enumerate(windows(columns(ids, batch), window)):
        if step == warm_up:
            began = time.perf_counter()
        if step == warm_up + steps:
            break
        negatives, log_chance = map(torch.from_numpy, sampler.draw(rng))
        touched = torch.cat([inputs.reshape(-1), targets, negatives])
        rows = table.detach()[touched].requires_grad_()
        read, right, others = rows.split([len(targets), len(targets), len(negatives)])

        outputs, state = rnn(read.view(*inputs.shape, width), state)
        state = tuple(part.detach() for part in state)
        features, corrected = projection(outputs).flatten(0, 1), bias - log_chance
        logits = torch.addmm(corrected[negatives], features, others.T)
        place = torch.searchsorted(negatives, targets).clamp(max=len(negatives) - 1)
        hits = (negatives[place] == targets).nonzero()[:, 0]
        logits.data[hits, place[hits]] = -1e4
        target_logit = (features * right).sum(1) + corrected[targets]
        # log_softmax is fused and logsumexp is not, so the total comes from the former.
        others_total = logits[:, 0] - functional.log_softmax(logits, 1)[:, 0]
        loss = functional.softplus(others_total - target_logit).mean()

        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(dense, 1.0)
        optimizer.step()
        with torch.no_grad():
            unique, inverse = touched.unique(return_inverse=True)
            gradient = torch.zeros(len(unique), width).index_add_(0, inverse, rows.grad)
            square.mul_(0.998).index_add_(0, unique, gradient.square().mean(1), alpha=0.002)
            scale = (square[unique] + 4 * square[:1000].median() + 1e-12).rsqrt()
            table.index_add_(0, unique, gradient * scale[:, None], alpha=-0.005)
    return steps * batch * window / (time.perf_counter() - began)
