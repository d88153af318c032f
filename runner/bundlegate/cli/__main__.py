from bundlegate.cli.main import main

raise SystemExit(main())
