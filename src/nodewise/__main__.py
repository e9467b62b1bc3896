from nodewise.cli.main import run

run()
