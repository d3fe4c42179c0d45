"""Make a model. Begin with loop.py, which is the training itself; session.py is all around it."""
