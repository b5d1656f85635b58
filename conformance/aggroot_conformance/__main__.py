from aggroot_conformance.cli import main

raise SystemExit(main())
