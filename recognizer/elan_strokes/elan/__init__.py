"""The recognizer as ELAN sees it: the process that it starts, and the files that make it do so."""
