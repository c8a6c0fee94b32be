from glasswood.cli import main

main()
