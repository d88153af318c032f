from bundlegate.cli.main import run

run()
