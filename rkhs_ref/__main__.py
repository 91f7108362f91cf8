"""`python -m rkhs_ref` is the `rkhs-ref` command."""

import sys

from rkhs_ref.cli.main import main

sys.exit(main())
