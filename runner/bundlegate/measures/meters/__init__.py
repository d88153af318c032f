"""Works out what a measure saved, from meter readings."""
