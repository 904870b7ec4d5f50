"""The three stages of a run: `inputs.load_inputs`, `preparing.prepare` and `proposing.propose`."""
