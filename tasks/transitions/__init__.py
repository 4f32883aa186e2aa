"""Every change of state, as one named function each."""
