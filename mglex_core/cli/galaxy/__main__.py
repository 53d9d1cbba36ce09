"""Usage: python -m mglex_core.cli.galaxy WRAPPERS JOB_INPUTS TOOL [options]

WRAPPERS is the folder of the wrappers, and JOB_INPUTS the file that their macro `job_inputs` writes.
"""

import sys
from pathlib import Path

from mglex_core.cli.galaxy.datasets import JobInputs
from mglex_core.cli.galaxy.fields import Fields
from mglex_core.cli.galaxy.history import History
from mglex_core.cli.main import main
from mglex_core.wording import Wording, output_wording

wrappers, description, tool, *arguments = sys.argv[1:]
inputs, fields = JobInputs(Path(description)), Fields(Path(wrappers), tool)
arguments = inputs.prepared(arguments)
wording = Wording(fields.option, fields.command, inputs.names_by_path(arguments))
output_wording.set(wording)
sys.argv[1:] = [tool, *arguments]
with History(wording) as history:
    status = main(audience=history)
sys.exit(status)
