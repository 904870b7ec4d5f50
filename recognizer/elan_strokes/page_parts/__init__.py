"""What the review page, the report and the preview are built from. Nothing here needs a server."""
