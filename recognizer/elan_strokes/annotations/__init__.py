"""Labels, marks, coding schemes, examples, and agreement between tiers."""
