"""Reading the named points that pose tools write. docs/keypoints.md lists the formats."""
