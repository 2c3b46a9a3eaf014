from snaptui.cli.main import main

main()
