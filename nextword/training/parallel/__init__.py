"""Train on several cores, behind the interface of one worker. The method stays the same.

A step is a thousand short NumPy calls. Python threads hand the GIL over at each, and two gain
almost nothing on one. So each core gets a process. The weights and the gradients lie in shared
memory, and short messages go through pipes.
"""
