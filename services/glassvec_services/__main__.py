from glassvec_services.cli import main

main()
