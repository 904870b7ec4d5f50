from elan_strokes.elan.entry import main

if __name__ == "__main__":
    main()
