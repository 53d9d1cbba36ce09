import sys

from mglex_core.cli.main import main

sys.exit(main())
