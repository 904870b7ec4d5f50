"""What the tracks say: named channels, whose tier it is, and kinematics."""
