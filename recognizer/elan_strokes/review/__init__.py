"""The review page: correcting proposals in a browser, while the learner follows each decision."""
