from nodewise.cli.main import main

main()
