"""From a corpus to a trained model: held-out text, batches, the recipe and the trainer."""
