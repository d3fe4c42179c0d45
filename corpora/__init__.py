"""The corpora that ship with nextword. README.md in this folder describes them."""
