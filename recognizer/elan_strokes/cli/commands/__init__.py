"""One module for each command, which it holds as `command`. Slow imports wait until it runs."""
