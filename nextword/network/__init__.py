"""The recurrent network and its gradients. It sees ids and arrays, never text.

Shapes are written with these letters: T time steps, B texts in a batch, E width of a word
vector, H units in a layer, G gates in a cell, V words (or labels) to choose from.
"""
