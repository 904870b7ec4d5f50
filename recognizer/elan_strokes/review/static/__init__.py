"""The page itself. This file makes the installer take the folder along."""
