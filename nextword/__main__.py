"""`python -m nextword`"""

import sys

from nextword.cli import main

sys.exit(main())
