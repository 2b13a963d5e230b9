"""Runs one stage in the current folder, as dvc.yaml asks: `python -m assignable.pipeline STAGE [NAME]`."""

import sys

from assignable.errors import BAD_INPUT, InputError
from assignable.pipeline.execution import load_stage, prepare_process

if __name__ == "__main__":
    prepare_process()
    try:
        load_stage(*sys.argv[1:])()
    except (InputError, OSError) as error:
        print(f"assignable: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
