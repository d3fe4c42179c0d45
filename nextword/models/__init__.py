"""A model: a network with its vocabulary. Its file, its backups, and where it is found."""
