from elan_strokes.cli.main import main

if __name__ == "__main__":
    main()
