import sys

from aggroot_reference.cli import main

sys.exit(main())
