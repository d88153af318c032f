"""From a question to a mandate: planning, reading, proposing, and testing what is proposed."""
