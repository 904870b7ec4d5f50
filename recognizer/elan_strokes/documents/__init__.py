"""ELAN documents and tables: reading, writing, and the videos that they link."""
