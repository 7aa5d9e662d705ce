from flowviz.cli import main

raise SystemExit(main())
