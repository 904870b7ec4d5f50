"""Reading recordings: true times, upright pictures, and one colour convention."""
