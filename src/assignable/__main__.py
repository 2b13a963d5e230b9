import sys

from assignable.cli.main import main

sys.exit(main())
