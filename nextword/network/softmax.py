"""The exact output layer: from features to a probability for every word (or label)."""

import math

import numpy as np

from nextword.network.arrays import Array, Parameters
from nextword.network.parameters import output_table

LOG2_E = math.log2(math.e)  # turns nats into bits


def logits(parameters: Parameters, features: Array) -> Array:
    """(..., width) → (..., V)"""
    scores: Array = features @ parameters[output_table(parameters)].T
    scores += parameters["output_bias"]
    return scores


def probabilities(parameters: Parameters, features: Array) -> Array:
    """(..., width) → (..., V)"""
    scores = logits(parameters, features)
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores


def log_probabilities(parameters: Parameters, features: Array) -> Array:
    """The same in nats, exact even where a probability is too small for float32."""
    scores = logits(parameters, features)
    scores -= scores.max(axis=-1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=-1, keepdims=True))
    return scores
