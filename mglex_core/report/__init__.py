"""Figures. Import these modules only where a report is drawn: matplotlib takes 0.4 s to load."""

import logging

# A job with a new or read-only home makes matplotlib warn about its font cache, which no user can mend.
logging.getLogger("matplotlib").addHandler(logging.NullHandler())
