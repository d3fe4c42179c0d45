"""Faster ways to compute what the files one folder up say plainly. Skip them on a first read."""
