from fluxmark.cli.main import main

main()
