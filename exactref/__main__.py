from exactref.cli import main

main()
