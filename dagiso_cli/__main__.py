from dagiso_cli.commands.main import main

main()
