"""`python -m nextword`"""

from nextword.cli import run

run()
