"""The parts of the Markov chain model. ``choices.build_model`` finds every part in this folder by itself."""
