"""From frames to the movements of each person. Nothing here knows about labels."""
